/* What handlers read, write and enter in the audit log. dispatch.c brings calls to them. */
#include "admin/api.h"

#include <inttypes.h>
#include <stdarg.h>

#include "base/clock.h"
#include "base/text.h"
#include "grid/audit.h"

bool api_text(const struct api_call *call, const char *name, size_t size, const char **text,
              struct error *error)
{
    const json_t *value = json_object_get(call->input, name);
    *text = json_is_string(value) ? json_string_value(value) : "";
    if (value && !json_is_string(value))
        return error_set_kind(error, ERROR_REFUSED, "\"%s\" must be text", name);
    return strlen(*text) < size ||
           error_set_kind(error, ERROR_REFUSED, "\"%s\" is too long; keep it to %zu bytes", name,
                          size - 1);
}

bool api_number(const struct api_call *call, const char *name, int64_t low, int64_t high,
                int64_t *number, struct error *error)
{
    const json_t *value = json_object_get(call->input, name);
    *number = json_integer_value(value);
    return ((!value || json_is_integer(value)) && *number >= low && *number <= high) ||
           error_set_kind(error, ERROR_REFUSED,
                          "\"%s\" must be a whole number from %" PRId64 " to %" PRId64, name, low,
                          high);
}

bool api_switch(const struct api_call *call, const char *name, bool *is_on, struct error *error)
{
    const json_t *value = json_object_get(call->input, name);
    *is_on = json_is_true(value);
    return !value || json_is_boolean(value) ||
           error_set_kind(error, ERROR_REFUSED, "\"%s\" must be true or false", name);
}

bool api_id(const struct api_call *call, const char *name, lludp_uuid *id, struct error *error)
{
    const char *text;
    *id = (lludp_uuid){{0}};
    return api_text(call, name, SIZE_MAX, &text, error) &&
           (!*text || lludp_uuid_parse(text, strlen(text), id) ||
            error_set_kind(error, ERROR_REFUSED, "\"%s\" must be an id", name));
}

bool api_answer(struct api_call *call, json_t *output)
{
    json_decref(call->output);
    call->output = output;
    call->is_output_spoilt = !output;
    return true;
}

void api_set(struct api_call *call, const char *name, json_t *value)
{
    call->is_output_spoilt |= json_object_set_new(call->output, name, value) != 0;
}

void api_append(struct api_call *call, const char *list, json_t *value)
{
    call->is_output_spoilt |=
        json_array_append_new(json_object_get(call->output, list), value) != 0;
}

void api_prepend(struct api_call *call, const char *list, json_t *value)
{
    call->is_output_spoilt |=
        json_array_insert_new(json_object_get(call->output, list), 0, value) != 0;
}

json_t *json_of_id(lludp_uuid id)
{
    return json_string(lludp_uuid_is_null(id) ? "" : lludp_uuid_format(id).text);
}

json_t *json_of_name(const char *first, const char *last)
{
    return json_sprintf("%s %s", first, last);
}

void api_reply(struct http_request *request, enum http_status status, json_t *value)
{
    char *body = value ? json_dumps(value, JSON_COMPACT) : NULL;
    json_decref(value);
    if (body)
        http_reply(request, status, "application/json", body, strlen(body));
    else
        http_reply_text(request, HTTP_INTERNAL_ERROR, "the server could not write its reply");
}

void api_reply_refusal(struct http_request *request, enum http_status status, const char *text)
{
    /* It may quote a user's words, cut within a character. */
    char sound[ERROR_TEXT_SIZE];
    text_escape(sound, sizeof sound, text);
    api_reply(request, status, json_pack("{ss}", "error", sound));
}

bool api_audit(struct db *db, const struct account *actor, const struct region_record *region,
               struct error *error, const char *format, ...)
{
    char whole[2 * AUDIT_TEXT_SIZE], text[AUDIT_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(whole, sizeof whole, format, arguments);
    va_end(arguments);
    text_copy(text, sizeof text, whole);
    struct account_label name;
    const struct audit_entry entry = {.unix_s = clock_unix_s(),
                                      .actor_id = actor->id,
                                      .region_id = region ? region->id : (lludp_uuid){{0}},
                                      .actor_name = name.text,
                                      .region_name = region ? region->name : "",
                                      .text = text};
    return accounts_find_label(db, actor->id, &name, error) && audit_add(db, &entry, error);
}
