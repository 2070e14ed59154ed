#include "client/methods.h"

#include "base/arithmetic.h"
#include "client/dispatch.h"
#include "wire/llsd_scalar.h"

#include <stdlib.h>
#include <strings.h>

struct method {
    char name[METHOD_NAME_MAX + 1];
    lludp_method_handler handler;
    void *context;
};

void method_table_free(struct method_table *table)
{
    free(table->methods);
}

static struct method *find(const struct method_table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++) {
        if (strcasecmp(table->methods[i].name, name) == 0)
            return &table->methods[i];
    }
    return NULL;
}

static lludp_status set_handler(struct method_table *table, const char *name,
                                lludp_method_handler handler, void *context)
{
    size_t length = strlen(name);
    if (length > METHOD_NAME_MAX)
        return LLUDP_TOO_LARGE;
    struct method *method = find(table, name);
    if (!handler) {
        if (method)
            *method = table->methods[--table->count];
        return LLUDP_OK;
    }
    if (!method) {
        if (table->count == METHODS_MAX)
            return LLUDP_FULL;
        struct method *methods = realloc(table->methods, (table->count + 1) * sizeof *methods);
        if (!methods)
            return LLUDP_NO_MEMORY;
        table->methods = methods;
        method = &methods[table->count++];
    }
    *method = (struct method){.handler = handler, .context = context};
    memcpy(method->name, name, length);
    return LLUDP_OK;
}

lludp_status lludp_on_generic_method(lludp_region *region, const char *method,
                                     lludp_method_handler handler, void *context)
{
    return set_handler(&region->generic_methods, method, handler, context);
}

lludp_status lludp_on_estate_method(lludp_region *region, const char *method,
                                    lludp_method_handler handler, void *context)
{
    return set_handler(&region->estate_methods, method, handler, context);
}

lludp_status lludp_client_on_generic_method(lludp_client *client, const char *method,
                                            lludp_method_handler handler, void *context)
{
    return set_handler(&client->methods, method, handler, context);
}

/* Its parameters are a global x and y, and a height. */
static void on_autopilot(lludp_client *client, const lludp_method_call *call, void *context)
{
    (void)context;
    const lludp_region *region = client->region;
    double parts[3];
    bool valid = call->parameter_count >= 3;
    for (size_t i = 0; valid && i < 3; i++) {
        lludp_bytes text = {(const uint8_t *)call->parameters[i], strlen(call->parameters[i])};
        valid = text.size && llsd_parse_real(text, &parts[i]) && fabs(parts[i]) <= UINT32_MAX;
    }
    if (!valid) {
        client_warn(client, "sent autopilot without three numbers");
        return;
    }
    lludp_vec3 target = {(float)(parts[0] - region->config.x_m),
                         (float)(parts[1] - region->config.y_m), (float)parts[2]};
    region->events.autopilot(client, target, region->events.autopilot_context);
}

/* The parameters of one call, as text. */
struct parameters {
    const char *texts[UINT8_MAX];
    size_t count;
    char storage[LLUDP_DATAGRAM_MAX]; /* each NUL takes the place of a length byte */
    size_t used;
};

static void add_parameter(struct parameters *parameters, lludp_bytes bytes)
{
    size_t length = lludp_utf8_prefix((const char *)bytes.data, bytes.size);
    char *text = parameters->storage + parameters->used;
    if (length)
        memcpy(text, bytes.data, length);
    text[length] = '\0';
    parameters->used += length + 1;
    parameters->texts[parameters->count++] = text;
}

static const struct method *find_generic(const lludp_client *client, const char *name)
{
    static const struct method autopilot = {"autopilot", on_autopilot, NULL};
    if (client->region->events.autopilot && strcasecmp(name, autopilot.name) == 0)
        return &autopilot;
    const struct method *method = find(&client->region->generic_methods, name);
    return method ? method : find(&client->methods, name);
}

/* The three messages have the same members, in structs of their own. */
#define READ_CALL(type, received, call, parameters)                                                \
    do {                                                                                           \
        const type *message = (received).message;                                                  \
        for (size_t i = 0; i < message->param_list_count; i++)                                     \
            add_parameter(&(parameters), message->param_list[i].parameter);                        \
        (call) = (lludp_method_call){message->method, message->invoice, message->transaction_id,   \
                                     (parameters).texts, (parameters).count};                      \
    } while (0)

enum verdict methods_on_message(lludp_client *client, const struct incoming *incoming)
{
    const struct message_type *type = incoming->type;
    const bool is_generic = type->number == LLUDP_MESSAGE_GENERIC_MESSAGE;
    struct parameters parameters;
    parameters.count = parameters.used = 0;
    lludp_method_call call;
    if (is_generic)
        READ_CALL(lludp_generic_message, incoming->received, call, parameters);
    else if (type->number == LLUDP_MESSAGE_GODLIKE_MESSAGE)
        READ_CALL(lludp_godlike_message, incoming->received, call, parameters);
    else
        READ_CALL(lludp_estate_owner_message, incoming->received, call, parameters);

    const struct method *method = is_generic ? find_generic(client, call.method)
                                             : find(&client->region->estate_methods, call.method);
    if (method)
        method->handler(client, &call, method->context);
    else if (!dispatch_to_any_handler(client, incoming) &&
             !client->region->routes[type->index].is_ignored)
        client_warn(client, "no handler for %s %.47s", type->name, call.method);
    return VERDICT_CONSUMED;
}
