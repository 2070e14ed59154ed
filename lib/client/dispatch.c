#include "client/dispatch.h"

#include "base/growth.h"

#include <lludp/handling.h>

#include <stdlib.h>

struct parked_message {
    struct parked_message *next;
    lludp_message_number number;
    uint32_t sequence;
    size_t size;
    uint8_t body[];
};

void region_subscribe(lludp_region *region, lludp_message_number number, handler_caller call,
                      any_handler handler, void *context)
{
    struct route *route = &region->routes[message_type_find(number)->index];
    route->call = call;
    route->handler = handler;
    route->context = context;
}

lludp_handling lludp_region_handling_of(const lludp_region *region, lludp_message_number number)
{
    const struct message_type *type = message_type_find(number);
    if (!type || !type->inbound)
        return LLUDP_HANDLING_NOT_INBOUND;
    const struct route *route = &region->routes[type->index];
    if (route->handler)
        return LLUDP_HANDLING_HOST;
    if (route->built_in || number == LLUDP_MESSAGE_PACKET_ACK)
        return LLUDP_HANDLING_BUILT_IN;
    return route->is_ignored ? LLUDP_HANDLING_IGNORED : LLUDP_HANDLING_NONE;
}

lludp_status lludp_region_ignore(lludp_region *region, lludp_message_number number)
{
    const struct message_type *type = message_type_find(number);
    if (!type || !type->inbound)
        return LLUDP_INVALID;
    region->routes[type->index].is_ignored = true;
    return LLUDP_OK;
}

bool dispatch_decode(lludp_region *region, struct incoming *incoming)
{
    lludp_received *received = &incoming->received;
    const struct message_type *type = message_type_find(received->number);
    if (!type || !type->inbound)
        return true;
    void *message;
    if (lludp_message_decode(received->number, received->body, &region->decode_space, &message))
        return false;
    incoming->type = type;
    received->message = message;
    return true;
}

bool dispatch_to_host(lludp_client *client, const struct message_type *type, const void *message)
{
    const struct route *route = &client->region->routes[type->index];
    if (!route->handler)
        return false;
    route->call(route->handler, client, message, route->context);
    return true;
}

static lludp_handler *own_handler(const lludp_client *client, lludp_message_number number)
{
    for (size_t i = 0; i < client->handler_count; i++) {
        if (client->handlers[i].number == number)
            return &client->handlers[i];
    }
    return NULL;
}

static bool dispatch_to_own_handler(lludp_client *client, const lludp_received *received)
{
    const lludp_handler *handler = own_handler(client, received->number);
    if (!handler)
        return false;
    if (handler->async) {
        /* The message has been acknowledged, so it cannot simply be dropped. */
        if (jobs_run_handler(client, handler, received) != LLUDP_OK)
            client_begin_close(client, LLUDP_CLOSED_NO_MEMORY, LLUDP_CLOSE_DISABLE_SIMULATOR);
    } else if (handler->handle) {
        handler->handle(client, received, handler->context);
    }
    return true;
}

/* Once for each message, so that a frequent one does not use up the warnings. */
static void warn_unhandled(lludp_client *client, const struct incoming *incoming)
{
    const struct message_type *type = incoming->type;
    if (!type) {
        client_warn(client, "no handler for message number 0x%X", incoming->received.number);
        return;
    }
    if (client->region->routes[type->index].is_ignored)
        return;
    uint8_t *warned = &client->warned_about[type->index / 8];
    uint8_t bit = (uint8_t)(1U << type->index % 8U);
    if (!(*warned & bit) && client_warn(client, "no handler for %s", type->name))
        *warned |= bit;
}

bool dispatch_to_any_handler(lludp_client *client, const struct incoming *incoming)
{
    return (incoming->type &&
            dispatch_to_host(client, incoming->type, incoming->received.message)) ||
           dispatch_to_own_handler(client, &incoming->received);
}

void dispatch_past_built_in(lludp_client *client, const struct incoming *incoming)
{
    if (!dispatch_to_any_handler(client, incoming))
        warn_unhandled(client, incoming);
}

void dispatch_now(lludp_client *client, const struct incoming *incoming)
{
    lludp_region *region = client->region;
    built_in_handler built_in =
        incoming->type ? region->routes[incoming->type->index].built_in : NULL;
    region->handler_depth++;
    client->asking = true;
    enum verdict verdict = built_in ? built_in(client, incoming) : VERDICT_UNHANDLED;
    if (verdict == VERDICT_UNHANDLED)
        dispatch_past_built_in(client, incoming);
    else if (verdict == VERDICT_HANDLED)
        dispatch_to_host(client, incoming->type, incoming->received.message);
    client->asking = false;
    region->handler_depth--;
}

bool dispatch_must_wait(const lludp_client *client, const struct incoming *incoming)
{
    return (client->jobs_pending || client->parked.first) &&
           !(incoming->type && client->region->routes[incoming->type->index].never_waits);
}

struct parked_message *dispatch_copy(const lludp_client *client, const struct incoming *incoming)
{
    lludp_bytes body = incoming->received.body;
    size_t size = sizeof(struct parked_message) + body.size;
    struct parked_message *message =
        client->parked.bytes + size <= PARKED_BYTES_MAX ? malloc(size) : NULL;
    if (!message)
        return NULL;
    *message =
        (struct parked_message){NULL, incoming->received.number, incoming->sequence, body.size};
    if (body.size)
        memcpy(message->body, body.data, body.size);
    return message;
}

void dispatch_park(lludp_client *client, struct parked_message *message)
{
    struct parked *parked = &client->parked;
    *(parked->first ? &parked->last->next : &parked->first) = message;
    parked->last = message;
    parked->bytes += sizeof *message + message->size;
}

static struct parked_message *unpark(struct parked *parked)
{
    struct parked_message *message = parked->first;
    parked->first = message->next;
    parked->bytes -= sizeof *message + message->size;
    return message;
}

void dispatch_parked(lludp_client *client)
{
    while (client->parked.first && !client->jobs_pending && client->life == LIFE_OPEN &&
           client_intake_left(client) >= 0) {
        struct parked_message *message = unpark(&client->parked);
        struct incoming incoming = {
            .received = {.number = message->number, .body = {message->body, message->size}},
            .sequence = message->sequence,
        };
        if (dispatch_decode(client->region, &incoming))
            dispatch_now(client, &incoming);
        free(message);
    }
}

void dispatch_free(lludp_client *client)
{
    while (client->parked.first)
        free(unpark(&client->parked));
    free(client->handlers);
}

lludp_status lludp_client_add_handler_sized(lludp_client *client, const lludp_handler *handler,
                                            size_t handler_size)
{
    if (message_is_trusted(handler->number))
        return LLUDP_INVALID;
    lludp_handler *place = own_handler(client, handler->number);
    if (!place) {
        if (client->handler_count == CLIENT_HANDLERS_MAX)
            return LLUDP_FULL;
        lludp_handler *handlers =
            realloc(client->handlers, (client->handler_count + 1) * sizeof *handlers);
        if (!handlers)
            return LLUDP_NO_MEMORY;
        client->handlers = handlers;
        place = &handlers[client->handler_count++];
    }
    copy_sized(place, sizeof *place, handler, handler_size);
    return LLUDP_OK;
}

void lludp_client_remove_handler(lludp_client *client, lludp_message_number number)
{
    lludp_handler *place = own_handler(client, number);
    if (place)
        *place = client->handlers[--client->handler_count];
}
