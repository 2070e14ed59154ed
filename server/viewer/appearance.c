/* What a viewer says about its avatar's looks, and its questions about earlier bakes.
 *
 * An appearance is shown once it is on disk. The Current Outfit folder, not AgentIsNowWearing,
 * says what is worn: that message has room for one item of each type, and often lists fewer. */
#include <stdlib.h>

#include "base/log.h"
#include "content/content.h"
#include "viewer/requests.h"
#include "viewer/subjects.h"

struct dressing {
    struct commit commit;
    struct frontend *frontend;
    lludp_uuid agent_id;
    struct appearance_change change;
    struct appearance_outcome outcome;
};

static bool write_dressing(struct db *db, void *context, struct error *error)
{
    struct dressing *dressing = context;
    return appearances_change(db, dressing->agent_id, &dressing->change, &dressing->outcome, error);
}

static void finish_dressing(lludp_client *client, struct commit *commit)
{
    struct dressing *dressing = (struct dressing *)commit;
    const struct appearance_outcome *outcome = &dressing->outcome;
    if (client && commit->succeeded) {
        avatars_dress(dressing->frontend->region, visit_of(client)->agent, &outcome->appearance);
        for (size_t i = 0; i < outcome->missing_count; i++)
            lludp_send_rebake_avatar_textures(
                client, &(lludp_rebake_avatar_textures){outcome->missing_ids[i]});
    }
    free(dressing);
}

/* False if the texture entry is malformed. */
static bool read_change(const lludp_agent_set_appearance *message, struct appearance_change *change)
{
    *change = (struct appearance_change){
        .height_m = message->size.z,
        .parameter_count = (uint8_t)message->visual_param_count,
        .has_textures = message->texture_entry.size > 1, /* some clients send one byte for none */
    };
    for (size_t i = 0; i < change->parameter_count; i++)
        change->parameters[i] = message->visual_param[i].param_value;
    if (!change->has_textures)
        return true;

    lludp_texture_entry entry;
    if (lludp_texture_entry_parse(message->texture_entry, &entry) != LLUDP_OK)
        return false;
    for (size_t slot = 0; slot < LLUDP_FACES_MAX; slot++)
        change->texture_ids[slot] = entry.faces[slot].texture_id;
    for (size_t i = 0; i < message->wearable_data_count; i++) {
        const lludp_agent_set_appearance_wearable_data *bake = &message->wearable_data[i];
        if (bake->texture_index < LLUDP_FACES_MAX)
            change->cache_ids[bake->texture_index] = bake->cache_id;
    }
    return true;
}

static void on_set_appearance(lludp_client *client, const lludp_agent_set_appearance *message,
                              void *context)
{
    struct frontend *frontend = context;
    struct visit *visit = visit_of(client);
    struct appearance_change change;
    /* Clients that do not count send 0 every time. */
    if (message->serial_num < visit->appearance_serial)
        return;
    if (!read_change(message, &change)) {
        log_debug("%s sent an appearance with a malformed texture entry", visit->agent->name);
        return;
    }
    visit->appearance_serial = message->serial_num;
    visit->has_loaded_outfit |= change.has_textures;
    /* Until then its parameters are not the wearer's, and others would see a stranger. */
    if (!visit->has_loaded_outfit)
        return;

    struct dressing *dressing = malloc(sizeof *dressing);
    if (!dressing)
        return;
    *dressing = (struct dressing){.commit = {.write = write_dressing, .finish = finish_dressing},
                                  .frontend = frontend,
                                  .agent_id = message->agent_id,
                                  .change = change};
    commit_start(frontend->region, client, &dressing->commit);
}

static void on_now_wearing(lludp_client *client, const lludp_agent_is_now_wearing *message,
                           void *context)
{
    (void)message;
    (void)context;
    visit_of(client)->has_loaded_outfit = true;
}

/* The bakes of the left arm, the left leg and three spare ones: only universal wearables fill them.
 */
enum { UNIVERSAL_SLOT_COUNT = 5 };
static const uint8_t UNIVERSAL_SLOTS[UNIVERSAL_SLOT_COUNT] = {40, 41, 42, 43, 44};

/* A viewer counts the answers, and bakes nothing until each query has had its one. So an answer
 * must fit one datagram, and a query that cannot be looked up is answered with misses. */
struct bakes_lookup {
    struct lookup lookup;
    lludp_uuid agent_id;
    int32_t serial;
    size_t count;
    lludp_uuid cache_ids[LLUDP_FACES_MAX];
    lludp_agent_cached_texture_response_wearable_data answers[LLUDP_FACES_MAX];
};

static bool read_bakes(struct db *db, void *context, struct error *error)
{
    struct bakes_lookup *bakes = context;
    for (size_t i = 0; i < bakes->count; i++) {
        if (!appearances_find_bake(db, bakes->agent_id, bakes->answers[i].texture_index,
                                   bakes->cache_ids[i], &bakes->answers[i].texture_id, error))
            return false;
    }
    return true;
}

static bool was_asked(const struct bakes_lookup *bakes, uint8_t slot)
{
    for (size_t i = 0; i < bakes->count; i++) {
        if (bakes->answers[i].texture_index == slot)
            return true;
    }
    return false;
}

/* Firestorm asks only about slots that something is worn on. When it logs in already dressed it
 * bakes the empty universal ones all the same, and is a cloud until it has uploaded them and
 * fetched them back. An answer that such a slot is unset calls that off. */
static void send_bakes(lludp_client *client, const struct lookup *lookup)
{
    const struct bakes_lookup *bakes = (const struct bakes_lookup *)lookup;
    lludp_agent_cached_texture_response_wearable_data
        answers[LLUDP_FACES_MAX + UNIVERSAL_SLOT_COUNT];
    size_t count = bakes->count;
    memcpy(answers, bakes->answers, count * sizeof *answers);
    for (size_t i = 0; i < UNIVERSAL_SLOT_COUNT; i++) {
        uint8_t slot = UNIVERSAL_SLOTS[i];
        if (!was_asked(bakes, slot))
            answers[count++] = (lludp_agent_cached_texture_response_wearable_data){
                .texture_id = CONTENT_UNSET_TEXTURE, .texture_index = slot};
    }
    const lludp_agent_cached_texture_response response = {
        .agent_id = bakes->agent_id,
        .session_id = lludp_client_session(client)->session_id,
        .serial_num = bakes->serial,
        .wearable_data = answers,
        .wearable_data_count = count,
    };
    lludp_send_agent_cached_texture_response(client, &response);
}

static void on_cached_texture(lludp_client *client, const lludp_agent_cached_texture *query,
                              void *context)
{
    (void)context;
    visit_of(client)->has_loaded_outfit = true;
    struct bakes_lookup bakes = {
        .lookup = {.read = read_bakes, .reply = send_bakes, .replies_anyway = true},
        .agent_id = query->agent_id,
        .serial = query->serial_num,
    };
    for (; bakes.count < query->wearable_data_count && bakes.count < LLUDP_FACES_MAX;
         bakes.count++) {
        bakes.cache_ids[bakes.count] = query->wearable_data[bakes.count].id;
        bakes.answers[bakes.count].texture_index = query->wearable_data[bakes.count].texture_index;
    }
    struct bakes_lookup *started = malloc(sizeof *started);
    if (!started) {
        send_bakes(client, &bakes.lookup);
        return;
    }
    *started = bakes;
    lookup_start(client, &started->lookup);
}

/* A viewer asks when it has seen an avatar undressed for a minute. */
static void on_textures_request(lludp_client *client, const lludp_method_call *call, void *context)
{
    const struct frontend *frontend = context;
    lludp_uuid id;
    if (!requests_read_id(call, 0, &id))
        return;
    const lludp_client *wearer = lludp_region_find_agent(frontend->lludp, id);
    if (!wearer || agent_of(wearer)->child)
        return;
    const struct agent *agent = visit_of(wearer)->agent;
    const struct appearance *appearance = &agent->appearance;
    lludp_avatar_appearance_visual_param parameters[APPEARANCE_MAX_PARAMETERS];
    for (size_t i = 0; i < appearance->parameter_count; i++)
        parameters[i].param_value = appearance->parameters[i];
    const lludp_avatar_appearance message = {
        .id = id,
        .texture_entry = {appearance->texture_entry, appearance->texture_entry_size},
        .visual_param = parameters,
        .visual_param_count = appearance->parameter_count,
        .appearance_hover =
            &(lludp_avatar_appearance_appearance_hover){{0, 0, agent->hover_height_m}},
        .appearance_hover_count = 1,
    };
    lludp_send_avatar_appearance(client, &message);
}

void appearance_publish(struct agent *agent, void *context)
{
    const struct frontend *frontend = context;
    if (agent->has_arrived)
        lludp_entity_changed(frontend->lludp, agent->avatar.local_id, LLUDP_CHANGED_APPEARANCE);
}

void appearance_subscribe(struct frontend *frontend)
{
    lludp_on_agent_set_appearance(frontend->lludp, on_set_appearance, frontend);
    lludp_on_agent_is_now_wearing(frontend->lludp, on_now_wearing, frontend);
    lludp_on_agent_cached_texture(frontend->lludp, on_cached_texture, frontend);
    lludp_on_generic_method(frontend->lludp, "avatartexturesrequest", on_textures_request,
                            frontend);
}
