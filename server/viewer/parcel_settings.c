/* ParcelPropertiesUpdate, as a capability and by UDP. What its sender leaves out stays as it is.
 * The answer is the parcel's properties, so that after a refusal About Land shows what is true. */
#include <stddef.h>
#include <stdlib.h>

#include "base/text.h"
#include "region/parcels.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"
#include "viewer/llsd_fields.h"
#include "viewer/subjects.h"

enum kind {
    AS_WORDS, /* cut to fit */
    AS_ADDRESS,
    AS_ID,
    AS_BOOLEAN,
    AS_BYTE,
    AS_INTEGER,
    AS_BITS,
    AS_REAL,
    AS_VECTOR,
};

#define AT(member) offsetof(struct parcel, member)

static const struct field {
    const char *key;
    enum kind kind;
    size_t offset;
} FIELDS[] = {
    {"name", AS_WORDS, AT(name)},
    {"description", AS_WORDS, AT(description)},
    {"parcel_flags", AS_BITS, AT(flags)},
    {"group_id", AS_ID, AT(group_id)},
    {"sale_price", AS_INTEGER, AT(sale_price)},
    {"auth_buyer_id", AS_ID, AT(buyer_id)},
    {"pass_price", AS_INTEGER, AT(pass_price)},
    {"pass_hours", AS_REAL, AT(pass_hours)},
    {"category", AS_BYTE, AT(category)},
    {"snapshot_id", AS_ID, AT(snapshot_id)},
    {"landing_type", AS_BYTE, AT(landing_type)},
    {"user_location", AS_VECTOR, AT(landing_position)},
    {"user_look_at", AS_VECTOR, AT(landing_look_at)},
    {"see_avs", AS_BOOLEAN, AT(see_avatars)},
    {"any_av_sounds", AS_BOOLEAN, AT(any_avatar_sounds)},
    {"group_av_sounds", AS_BOOLEAN, AT(group_avatar_sounds)},
    {"music_url", AS_ADDRESS, AT(music_url)},
    {"media_url", AS_ADDRESS, AT(media_url)},
    {"media_type", AS_ADDRESS, AT(media_type)},
    {"media_desc", AS_WORDS, AT(media_description)},
    {"media_id", AS_ID, AT(media_texture_id)},
    {"media_width", AS_INTEGER, AT(media_width)},
    {"media_height", AS_INTEGER, AT(media_height)},
    {"auto_scale", AS_BOOLEAN, AT(media_auto_scale)},
    {"media_loop", AS_BOOLEAN, AT(media_loop)},
    {"obscure_moap", AS_BOOLEAN, AT(obscure_media)},
};

static bool read_text(const char *text, enum kind kind, char **member, struct error *error)
{
    char fitting[PARCEL_MAX_TEXT_BYTES + 1];
    if (!text_copy(fitting, sizeof fitting, text) && kind == AS_ADDRESS)
        return error_set_kind(error, ERROR_REFUSED, "an address may have at most %d bytes",
                              PARCEL_MAX_TEXT_BYTES);
    return text_replace(member, fitting, strlen(fitting)) || error_no_memory(error);
}

static bool read_field(const struct field *field, const lludp_llsd *value, struct parcel *wanted,
                       struct error *error)
{
    void *member = (char *)wanted + field->offset;
    const int32_t integer = lludp_llsd_as_integer(value);
    uint64_t bits;
    switch (field->kind) {
    case AS_WORDS:
    case AS_ADDRESS:
        return read_text(lludp_llsd_as_string(value), field->kind, member, error);
    case AS_ID:
        *(lludp_uuid *)member = lludp_llsd_as_uuid(value);
        return true;
    case AS_BOOLEAN:
        *(bool *)member = lludp_llsd_as_boolean(value);
        return true;
    case AS_INTEGER:
        *(int32_t *)member = integer;
        return true;
    case AS_REAL:
        *(float *)member = (float)lludp_llsd_as_real(value);
        return true;
    case AS_BYTE:
        *(uint8_t *)member = (uint8_t)integer;
        if (integer >= 0 && integer <= UINT8_MAX)
            return true;
        break;
    case AS_BITS:
        if (!llsd_read_unsigned(value, sizeof(uint32_t), &bits))
            break;
        *(uint32_t *)member = (uint32_t)bits;
        return true;
    case AS_VECTOR:
        if (llsd_read_vector(value, member))
            return true;
    }
    return error_set_kind(error, ERROR_REFUSED, "%s is malformed", field->key);
}

static bool read_map(const void *body, struct parcel *wanted, struct error *error)
{
    for (size_t i = 0; i < sizeof FIELDS / sizeof FIELDS[0]; i++) {
        const lludp_llsd *value = lludp_llsd_get(body, FIELDS[i].key);
        if (value && !read_field(&FIELDS[i], value, wanted, error))
            return false;
    }
    return true;
}

static bool read_message(const void *message, struct parcel *wanted, struct error *error)
{
    const lludp_parcel_properties_update *update = message;
    wanted->flags = update->parcel_flags;
    wanted->group_id = update->group_id;
    wanted->sale_price = update->sale_price;
    wanted->buyer_id = update->auth_buyer_id;
    wanted->pass_price = update->pass_price;
    wanted->pass_hours = update->pass_hours;
    wanted->category = (int8_t)update->category;
    wanted->snapshot_id = update->snapshot_id;
    wanted->landing_type = update->landing_type;
    wanted->landing_position = update->user_location;
    wanted->landing_look_at = update->user_look_at;
    wanted->media_texture_id = update->media_id;
    wanted->media_auto_scale = update->media_auto_scale != 0;
    return read_text(update->name, AS_WORDS, &wanted->name, error) &&
           read_text(update->desc, AS_WORDS, &wanted->description, error) &&
           read_text(update->music_url, AS_ADDRESS, &wanted->music_url, error) &&
           read_text(update->media_url, AS_ADDRESS, &wanted->media_url, error);
}

struct update {
    int32_t local_id;
    bool (*read)(const void *source, struct parcel *wanted, struct error *error);
    const void *source;
};

static void apply(const struct frontend *frontend, struct agent *agent, struct update update)
{
    struct error error;
    struct terms_outcome outcome;
    struct parcel *parcel = parcels_find_for(frontend->region, agent, update.local_id, &error);
    struct parcel *wanted = parcel ? parcel_copy(parcel, &error) : NULL;
    if (!wanted || !update.read(update.source, wanted, &error) ||
        !parcels_change(frontend->region, agent, parcel, wanted, &outcome, &error))
        alert_refusal(client_of(agent), "change the parcel", &error);
    else if (outcome.withheld)
        alert_send(client_of(agent), "Your role in the group does not let you change the %s.",
                   outcome.withheld);
    parcel_destroy(wanted);
    if (parcel)
        parcels_send_selected(frontend, client_of(agent), parcel);
}

static void on_update(lludp_client *client, const lludp_parcel_properties_update *message,
                      void *frontend)
{
    apply(frontend, agent_of(client), (struct update){message->local_id, read_message, message});
}

struct posting {
    struct http_request *request;
    lludp_llsd *body;
};

static void apply_posting(struct agent *agent, void *frontend, void *context)
{
    struct posting *posting = context;
    const int32_t local_id = lludp_llsd_as_integer(lludp_llsd_get(posting->body, "local_id"));
    if (agent && agent_can_see(agent)) {
        apply(frontend, agent, (struct update){local_id, read_map, posting->body});
        http_reply_llsd(posting->request, lludp_llsd_map());
    } else {
        http_reply_text(posting->request, HTTP_NOT_FOUND, "you are not in the region");
    }
    lludp_llsd_free(posting->body);
    free(posting);
}

void capability_parcel_settings(const struct capabilities_config *config,
                                const struct capability_call *call)
{
    (void)config;
    lludp_llsd *body = NULL;
    lludp_llsd_parse(LLUDP_LLSD_AS_XML, http_request_body(call->request), &body);
    if (!lludp_llsd_get(body, "local_id")) {
        http_reply_text(call->request, HTTP_BAD_REQUEST, "the body must be a map with a local_id");
        lludp_llsd_free(body);
        return;
    }
    struct posting *posting = malloc(sizeof *posting);
    if (posting)
        *posting = (struct posting){call->request, body};
    if (!capability_call_region(call, apply_posting, posting)) {
        lludp_llsd_free(body);
        free(posting);
    }
}

void parcel_settings_subscribe(struct frontend *frontend)
{
    lludp_on_parcel_properties_update(frontend->lludp, on_update, frontend);
}
