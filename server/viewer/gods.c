/* God mode and the god tools. */
#include "region/gods.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "region/audit.h"
#include "region/decrees.h"
#include "region/runner.h"
#include "viewer/alerts.h"
#include "viewer/estate.h"

enum {
    /* The region's own flags that the god tools have a box for. */
    TOOL_FLAGS = SETTING_ALLOW_DAMAGE | SETTING_FIXED_SUN | SETTING_BLOCK_TERRAFORM |
                 SETTING_SANDBOX | SETTING_SKIP_COLLISIONS | SETTING_SKIP_SCRIPTS |
                 SETTING_SKIP_PHYSICS | SETTING_BLOCK_DWELL,
    MAX_SAVE_ROUNDS = 64,
    MAX_LISTED_ASSETS = 60,
    ASSETS_PER_ALERT = 6, /* as many as fit in one */
};

/* What viewers name as the target to kick everyone. */
static const char EVERYONE[] = "44e87126-e794-4ded-05b3-7c42da3d5cdb";

static void on_powers_request(lludp_client *client, const lludp_request_godlike_powers *request,
                              void *context)
{
    struct agent *agent = agent_of(client);
    struct error error;
    if (!gods_set_powers(((struct frontend *)context)->region, agent, request->godlike, &error)) {
        alert_refusal(client, "enter god mode", &error);
        return;
    }
    lludp_send_grant_godlike_powers(
        client, &(lludp_grant_godlike_powers){agent->actor.id, agent->session.session_id,
                                              agent->actor.god_level, request->token});
}

static void on_kick(lludp_client *client, const lludp_god_kick_user *request, void *context)
{
    const struct decree decree = {
        .kind = DECREE_SANCTION,
        .subject_id = request->agent_id,
        .text = request->reason,
        .is_on_everyone = strcmp(lludp_uuid_format(request->agent_id).text, EVERYONE) == 0,
        .sanction = (enum god_sanction)request->kick_flags,
    };
    struct error error;
    if (!(request->kick_flags < GOD_SANCTION_COUNT
              ? decrees_issue(((struct frontend *)context)->region, agent_of(client), &decree,
                              &error)
              : error_set_kind(&error, ERROR_REFUSED, "the request has unknown options")))
        alert_refusal(client, "kick or freeze them", &error);
}

void gods_deliver_notice(struct agent *agent, const char *text)
{
    alert_send(client_of(agent), "%s", text);
}

/* The estate's flags and the region's name are committed first, and the rest follows. */
struct region_update {
    struct estate_edit edit;
    uint32_t flags;
    char new_name[REGIONS_NAME_SIZE]; /* empty to keep it */
};

static bool write_name(struct db *db, void *context, struct error *error)
{
    const struct region_update *update = context;
    if (!*update->new_name)
        return true;
    struct audit_text deed;
    snprintf(deed.text, sizeof deed.text, "renamed the region to %s", update->new_name);
    struct audit_entry entry = update->edit.signature;
    entry.text = deed.text;
    return regions_rename(db, entry.region_id, update->new_name, error) &&
           audit_add(db, &entry, error);
}

static void apply_name(struct frontend *frontend, const char *name)
{
    if (!region_rename(frontend->region, name) ||
        lludp_region_set_name(frontend->lludp, name) != LLUDP_OK)
        log_error("out of memory: the region will be called %s from its next start", name);
    region_info_announce(frontend);
}

static void apply_update(lludp_client *client, const struct estate_edit *edit)
{
    const struct region_update *update = (const struct region_update *)edit;
    struct region *region = edit->frontend->region;
    if (*update->new_name)
        apply_name(edit->frontend, update->new_name);
    if (!client)
        return;
    struct settings wanted = region->world->settings;
    wanted.flags = (wanted.flags & ~(uint32_t)TOOL_FLAGS) | (update->flags & TOOL_FLAGS);
    struct error error;
    if (!stewardship_set(region, agent_of(client), &wanted, &error))
        alert_refusal(client, edit->action, &error);
}

static bool check_update(const struct region *region, const lludp_god_update_region_info *request,
                         struct error *error)
{
    if (request->estate_id != region->estate.id || request->parent_estate_id != region->estate.id)
        return error_set_kind(error, ERROR_REFUSED, "a region cannot move to another estate");
    if (request->billable_factor != 0 || request->price_per_meter != 0)
        return error_set_kind(error, ERROR_REFUSED, "land here has no fee or price by area");
    if (request->redirect_grid_x != 0 || request->redirect_grid_y != 0)
        return error_set_kind(error, ERROR_REFUSED, "visitors cannot be redirected");
    return (*request->sim_name && strlen(request->sim_name) < REGIONS_NAME_SIZE) ||
           error_set_kind(error, ERROR_REFUSED, "a region's name has from 1 to %d bytes",
                          REGIONS_NAME_SIZE - 1);
}

static void on_region_update(lludp_client *client, const lludp_god_update_region_info *request,
                             void *context)
{
    static const char ACTION[] = "update the region";
    struct frontend *frontend = context;
    struct region_update *update = calloc(1, sizeof *update);
    struct error error;
    if (!update)
        error_no_memory(&error);
    if (!update || !gods_may_act(agent_of(client), &error) ||
        !check_update(frontend->region, request, &error)) {
        alert_refusal(client, ACTION, &error);
        region_info_send(frontend->region, client);
        free(update);
        return;
    }
    update->flags = request->region_flags;
    if (strcmp(request->sim_name, frontend->region->identity.name) != 0)
        text_copy(update->new_name, sizeof update->new_name, request->sim_name);
    update->edit.change =
        (struct estate_change){.flag_mask = ESTATE_ALL_FLAGS, .flags = request->region_flags};
    update->edit.action = ACTION;
    update->edit.also_write = write_name;
    update->edit.also_apply = apply_update;
    estate_edit_start(frontend, agent_of(client), &update->edit);
}

/* Commits run in order, so one that writes nothing comes back just after the batch before it. */
struct state_save {
    struct commit commit;
    struct region *region;
    unsigned rounds;
};

static void continue_saving(lludp_client *client, struct commit *commit)
{
    struct state_save *save = (struct state_save *)commit;
    const bool is_saved = changes_are_on_disk(save->region);
    if (client && !is_saved && save->rounds++ < MAX_SAVE_ROUNDS) {
        changes_save_now(save->region);
        commit_start(save->region, client, commit);
        return;
    }
    if (client)
        alert_send(client, is_saved ? "The region is saved."
                                    : "Some changes are not saved yet. The server keeps trying.");
    free(save);
}

/* The file's name is ignored: the database is the only state there is. */
static void on_state_save(lludp_client *client, const lludp_state_save *request, void *context)
{
    (void)request;
    struct region *region = ((struct frontend *)context)->region;
    struct error error;
    if (!gods_may_act(agent_of(client), &error)) {
        alert_refusal(client, "save the region", &error);
        return;
    }
    struct state_save *save = malloc(sizeof *save);
    if (!save)
        return;
    *save =
        (struct state_save){{.write = commit_write_nothing, .finish = continue_saving}, region, 0};
    audit_note(region, agent_of(client), "saved the region's state");
    continue_saving(client, &save->commit);
}

struct asset_list {
    size_t count;
    lludp_uuid ids[MAX_LISTED_ASSETS];
};

static void list_asset(struct asset_list *list, lludp_uuid id)
{
    for (size_t i = 0; i < list->count; i++) {
        if (lludp_uuid_equal(list->ids[i], id))
            return;
    }
    if (list->count < MAX_LISTED_ASSETS && !lludp_uuid_is_null(id))
        list->ids[list->count++] = id;
}

static void list_assets_of(struct asset_list *list, const struct prim *prim)
{
    lludp_texture_entry entry;
    faces_read(prim, &entry);
    for (size_t i = 0; i < FACES_MAX; i++)
        list_asset(list, entry.faces[i].texture_id);
    for (size_t i = 0; i < prim->item_count; i++)
        list_asset(list, prim->items[i].asset_id);
}

static void send_assets(lludp_client *client, const struct asset_list *list)
{
    if (list->count == 0)
        alert_send(client, "It has no textures or contents.");
    for (size_t first = 0; first < list->count; first += ASSETS_PER_ALERT) {
        char text[ASSETS_PER_ALERT * sizeof(lludp_uuid_text) + 1];
        size_t length = 0;
        for (size_t i = first; i < list->count && i < first + ASSETS_PER_ALERT; i++)
            length += (size_t)snprintf(text + length, sizeof text - length, "\n%s",
                                       lludp_uuid_format(list->ids[i]).text);
        alert_send(client, "Textures and contents:%s", text);
    }
}

/* Get Assets IDs, in the menu for objects. The selected roots follow the first parameter. */
bool method_object_info(const struct method *method, struct error *error)
{
    if (!gods_may_act(method->agent, error))
        return false;
    if (strcmp(method->parameters[0], "assetids") != 0)
        return error_set_kind(error, ERROR_REFUSED, "only \"assetids\" can be asked for");
    struct asset_list list = {0};
    for (size_t i = 1; i < method->call->parameter_count; i++) {
        const struct prim *named =
            parameter_prim(method->parameters[i], method->region->world, error);
        if (!named)
            return false;
        for (size_t link = 0; link < named->object->prim_count; link++)
            list_assets_of(&list, named->object->prims[link]);
    }
    audit_note(method->region, method->agent, "listed the assets of %zu objects",
               method->call->parameter_count - 1);
    send_assets(method->client, &list);
    return true;
}

void gods_subscribe(struct frontend *frontend)
{
    lludp_on_request_godlike_powers(frontend->lludp, on_powers_request, frontend);
    lludp_on_god_kick_user(frontend->lludp, on_kick, frontend);
    lludp_on_god_update_region_info(frontend->lludp, on_region_update, frontend);
    lludp_on_state_save(frontend->lludp, on_state_save, frontend);
}
