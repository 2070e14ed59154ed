#include "viewer/requests.h"

#include <stdlib.h>

#include "base/text.h"
#include "viewer/alerts.h"

static void refuse(lludp_client *client, const struct change *change, const struct error *error)
{
    if (change->undo)
        change->undo(client, change);
    alert_refusal(client, change->action, error);
}

static void finish(lludp_client *client, struct commit *commit)
{
    if (client && !commit->succeeded)
        refuse(client, (const struct change *)commit, &commit->error);
    free(commit);
}

void requests_change(struct region *region, lludp_client *client, const struct change *change,
                     size_t size)
{
    struct commit *copy = malloc(size);
    if (!copy) {
        struct error error;
        error_no_memory(&error);
        refuse(client, change, &error);
        return;
    }
    memcpy(copy, change, size);
    copy->finish = finish;
    commit_start(region, client, copy);
}

void requests_look_up(lludp_client *client, const struct lookup *lookup, size_t size)
{
    struct lookup *copy = malloc(size);
    if (copy)
        lookup_start(client, memcpy(copy, lookup, size));
}

bool requests_take_text(lludp_client *client, const struct change *change, char *out, size_t size,
                        const char *text)
{
    if (text_copy(out, size, text))
        return true;
    struct error error;
    error_set_kind(&error, ERROR_REFUSED, "a text is longer than %zu bytes", size - 1);
    refuse(client, change, &error);
    return false;
}

bool requests_read_id(const lludp_method_call *call, size_t index, lludp_uuid *id)
{
    return index < call->parameter_count &&
           lludp_uuid_parse(call->parameters[index], strlen(call->parameters[index]), id);
}
