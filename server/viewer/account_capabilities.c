/* Capabilities about accounts: display names, and one's own preferences. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/permissions.h"
#include "base/text.h"
#include "grid/accounts.h"
#include "grid/preferences.h"
#include "viewer/capability_call.h"

enum {
    MAX_DISPLAY_NAMES = 256, /* in one request; a viewer's longest URL holds 100 */
    NAME_LIFE_S = 24 * 3600,
};

struct naming {
    struct http_request *request;
    size_t count;
    lludp_uuid ids[];
};

/* Nobody has a display name of their own, so it is the account's, less the last name Resident. */
lludp_llsd *capability_describe_name(lludp_uuid id, const struct account_name *name)
{
    const bool is_single = strcasecmp(name->last, "Resident") == 0;
    char shown[sizeof(struct account_key)], dotted[sizeof shown], username[2 * sizeof shown];
    snprintf(shown, sizeof shown, "%s%s%s", name->first, is_single ? "" : " ",
             is_single ? "" : name->last);
    snprintf(dotted, sizeof dotted, "%s%s%s", name->first, is_single ? "" : ".",
             is_single ? "" : name->last);
    text_fold(username, sizeof username, dotted);

    const double expiry_s = (double)(clock_unix_s() + NAME_LIFE_S);
    lludp_llsd *agent = lludp_llsd_map();
    lludp_llsd_set(agent, "id", lludp_llsd_uuid(id));
    lludp_llsd_set(agent, "username", lludp_llsd_string(username));
    lludp_llsd_set(agent, "display_name", lludp_llsd_string(shown));
    lludp_llsd_set(agent, "legacy_first_name", lludp_llsd_string(name->first));
    lludp_llsd_set(agent, "legacy_last_name", lludp_llsd_string(name->last));
    lludp_llsd_set(agent, "is_display_name_default", lludp_llsd_boolean(true));
    lludp_llsd_set(agent, "display_name_expires", lludp_llsd_date(expiry_s));
    lludp_llsd_set(agent, "display_name_next_update", lludp_llsd_date(expiry_s));
    return agent;
}

static void find_names(struct db *db, void *context)
{
    struct naming *naming = context;
    lludp_llsd *reply = lludp_llsd_map();
    lludp_llsd *agents = lludp_llsd_set(reply, "agents", lludp_llsd_array());
    lludp_llsd *unknown = lludp_llsd_set(reply, "bad_ids", lludp_llsd_array());
    struct error error;
    bool has_failed = false;
    for (size_t i = 0; i < naming->count && !has_failed; i++) {
        struct account_name name;
        if (accounts_find_name(db, naming->ids[i], &name, &error))
            lludp_llsd_append(agents, capability_describe_name(naming->ids[i], &name));
        else if (error.kind == ERROR_NOT_FOUND)
            lludp_llsd_append(unknown, lludp_llsd_uuid(naming->ids[i]));
        else
            has_failed = true;
    }
    if (has_failed) {
        lludp_llsd_free(reply);
        capability_reply_error(naming->request, &error);
    } else {
        http_reply_llsd(naming->request, reply);
    }
    free(naming);
}

void capability_display_names(const struct capabilities_config *config,
                              const struct capability_call *call)
{
    const char *texts[MAX_DISPLAY_NAMES];
    const size_t count = http_request_query_all(call->request, "ids", texts, MAX_DISPLAY_NAMES);
    if (count > MAX_DISPLAY_NAMES) {
        struct error error;
        error_set_kind(&error, ERROR_REFUSED, "ask for at most %d names at once",
                       MAX_DISPLAY_NAMES);
        capability_reply_error(call->request, &error);
        return;
    }
    struct naming *naming = malloc(sizeof *naming + count * sizeof naming->ids[0]);
    if (naming)
        *naming = (struct naming){call->request, count};
    for (size_t i = 0; naming && i < count; i++) {
        if (!lludp_uuid_parse(texts[i], strlen(texts[i]), &naming->ids[i])) {
            http_reply_text(call->request, HTTP_BAD_REQUEST, "one of the ids is not a UUID");
            free(naming);
            return;
        }
    }
    if (!capability_submit(config->grid, GRID_READS, call->request, find_names, naming))
        free(naming);
}

struct choosing {
    const struct capability_call *call;
    struct preferences preferences;
};

static void read_mask(const lludp_llsd *masks, const char *key, uint32_t *mask)
{
    if (lludp_llsd_get(masks, key))
        *mask = (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(masks, key)) & PERMISSION_ALL;
}

static bool read_choices(const lludp_llsd *body, struct preferences *preferences,
                         struct error *error)
{
    const lludp_llsd *masks = lludp_llsd_get(body, "default_object_perm_masks");
    read_mask(masks, "Group", &preferences->group_mask);
    read_mask(masks, "Everyone", &preferences->everyone_mask);
    read_mask(masks, "NextOwner", &preferences->next_owner_mask);

    const lludp_llsd *hover = lludp_llsd_get(body, "hover_height");
    if (hover)
        preferences->hover_height_m = (float)lludp_llsd_as_real(hover);
    const lludp_llsd *is_public = lludp_llsd_get(body, "language_is_public");
    if (is_public)
        preferences->language_is_public = lludp_llsd_as_boolean(is_public);

    const lludp_llsd *language = lludp_llsd_get(body, "language");
    if (language && !text_copy(preferences->language, sizeof preferences->language,
                               lludp_llsd_as_string(language)))
        return error_set_kind(error, ERROR_REFUSED, "the language's tag is too long");
    const lludp_llsd *rating = lludp_llsd_get(lludp_llsd_get(body, "access_prefs"), "max");
    return !rating || rating_choice_parse(lludp_llsd_as_string(rating), &preferences->rating) ||
           error_set_kind(error, ERROR_REFUSED, "the maturity must be PG, M or A");
}

/* Every login repeats its choices several times, and those need no write. */
static bool choose(struct db *db, void *context, struct error *error)
{
    struct choosing *choosing = context;
    const lludp_uuid agent_id = choosing->call->session.agent_id;
    struct preferences old;
    if (!preferences_load(db, agent_id, &old, error))
        return false;
    choosing->preferences = old;
    return read_choices(choosing->call->body, &choosing->preferences, error) &&
           (preferences_equal(&old, &choosing->preferences) ||
            (preferences_save(db, agent_id, &choosing->preferences, error) &&
             preferences_post(db, agent_id, choosing->call->session.region_id,
                              &choosing->preferences, error)));
}

static lludp_llsd *describe_preferences(const struct preferences *preferences)
{
    lludp_llsd *reply = lludp_llsd_map();
    lludp_llsd_set(lludp_llsd_set(reply, "access_prefs", lludp_llsd_map()), "max",
                   lludp_llsd_string(rating_choice_name(preferences->rating)));
    lludp_llsd *masks = lludp_llsd_set(reply, "default_object_perm_masks", lludp_llsd_map());
    lludp_llsd_set(masks, "Everyone", lludp_llsd_integer((int32_t)preferences->everyone_mask));
    lludp_llsd_set(masks, "Group", lludp_llsd_integer((int32_t)preferences->group_mask));
    lludp_llsd_set(masks, "NextOwner", lludp_llsd_integer((int32_t)preferences->next_owner_mask));
    lludp_llsd_set(reply, "hover_height", lludp_llsd_real(preferences->hover_height_m));
    lludp_llsd_set(reply, "language", lludp_llsd_string(preferences->language));
    lludp_llsd_set(reply, "language_is_public",
                   lludp_llsd_boolean(preferences->language_is_public));
    return reply;
}

/* Three capabilities each set some of the preferences, and all are answered with the whole. */
void capability_preferences(struct db *db, const struct capability_call *call)
{
    struct choosing choosing = {.call = call};
    struct error error;
    if (db_transaction(db, choose, &choosing, &error))
        http_reply_llsd(call->request, describe_preferences(&choosing.preferences));
    else
        capability_reply_error(call->request, &error);
}
