/* A parcel file. */
#include "archive/region_xml.h"

#include "formats/xml_writer.h"
#include "world/checks.h"

static const float MAX_DWELL = 1e9F;

#define ACCESS(member) MEMBER_OF(struct parcel_access, member)

static const struct binding ACCESS_BINDINGS[] = {
    {"AgentID", bind_id, ACCESS(agent_id)},
    {"Time", bind_integer, ACCESS(expires_unix_s)},
    {"AccessList", bind_integer, ACCESS(flags), .write = write_unsigned},
    {0},
};

/* Early versions wrote a date, to which they gave no meaning. */
static const struct binding DATED_ACCESS_BINDINGS[] = {
    {"AgentID", bind_id, ACCESS(agent_id)},
    {"AccessList", bind_integer, ACCESS(flags)},
    {0},
};

static bool bind_access(const struct bound *bound, struct error *error)
{
    const struct xml_node *time = xml_child(bound->node, "Time");
    const bool is_dated = time && strchr(time->text, ':');
    struct parcel_access *access = parcel_add_access(bound->member, error);
    return access &&
           bindings_read(bound->reading, bound->node,
                         is_dated ? DATED_ACCESS_BINDINGS : ACCESS_BINDINGS, access, NULL, error);
}

static void write_access(const struct written *written)
{
    const struct parcel *parcel = written->member;
    for (size_t i = 0; i < parcel->access_count; i++) {
        xml_open(written->writing->out, written->binding->name);
        bindings_write(written->writing, ACCESS_BINDINGS, &parcel->access[i], (lludp_uuid){{0}});
        xml_close(written->writing->out, written->binding->name);
    }
}

static const struct binding LIST_BINDINGS[] = {
    {"ParcelAccessEntry", bind_access, .offset = 0, .write = write_access},
    {0},
};

/* What a parcel is written from. It is read into the first member alone. */
struct parcel_file {
    struct parcel parcel;
    lludp_bytes bitmap;
    const char *environment;
};

static void write_bitmap(const struct written *written)
{
    written_as_base64(written, *(const lludp_bytes *)written->member);
}

static bool bind_dwell(const struct bound *bound, struct error *error)
{
    float dwell = 0;
    const bool is_read = bind_float(&(struct bound){.node = bound->node, .member = &dwell}, error);
    *(double *)bound->member = (double)number_clamp(dwell, 0, MAX_DWELL);
    return is_read;
}

static void write_dwell(const struct written *written)
{
    const float dwell = (float)*(const double *)written->member;
    write_float(&(struct written){
        .writing = written->writing, .binding = written->binding, .member = &dwell});
}

/* Skerry's own. OpenSimulator never blocks teleports, and gave parcels that LandingType by default
 * for years, so the number alone means "anywhere". */
static const char BLOCK_ELEMENT[] = "TeleportsBlocked";

static void write_block(const struct written *written)
{
    if (*(const uint8_t *)written->member == PARCEL_LANDING_BLOCKED)
        written_as_text(written, "True");
}

static bool settle_landing(const struct xml_node *root, struct parcel *parcel, struct error *error)
{
    const struct xml_node *node = xml_child(root, BLOCK_ELEMENT);
    bool is_blocked = false;
    if (node && !bind_bool(&(struct bound){.node = node, .member = &is_blocked}, error))
        return false;
    if (parcel->landing_type == PARCEL_LANDING_BLOCKED && !is_blocked)
        parcel->landing_type = PARCEL_LANDING_ANYWHERE;
    return true;
}

#define PARCEL(member) MEMBER_OF(struct parcel, member)
#define PARCEL_TEXT(member) bind_text, PARCEL(member), .argument = PARCEL_MAX_TEXT_BYTES

static const struct binding PARCEL_BINDINGS[] = {
    {"GlobalID", bind_id, PARCEL(id)},
    {"Name", PARCEL_TEXT(name)},
    {"Description", PARCEL_TEXT(description)},
    {"OwnerID", bind_id, PARCEL(owner_id)},
    {"GroupID", bind_id, PARCEL(group_id)},
    {"IsGroupOwned", bind_bool, PARCEL(is_group_owned)},
    {"Flags", bind_integer, PARCEL(flags), .write = write_unsigned},
    {"Status", bind_integer, PARCEL(status)},
    {"Category", bind_integer, PARCEL(category)},
    {"ClaimDate", bind_integer, PARCEL(claimed_unix_s)},
    {"ClaimPrice", bind_integer, PARCEL(claim_price)},
    {"SalePrice", bind_integer, PARCEL(sale_price)},
    {"PassPrice", bind_integer, PARCEL(pass_price)},
    {"PassHours", bind_float, PARCEL(pass_hours)},
    {"AuctionID", bind_integer, PARCEL(auction_id), .write = write_unsigned},
    {"AuthBuyerID", bind_id, PARCEL(buyer_id)},
    {"SnapshotID", bind_id, PARCEL(snapshot_id)},
    {"OtherCleanTime", bind_integer, PARCEL(auto_return_minutes)},
    {"LandingType", bind_integer, PARCEL(landing_type)},
    {BLOCK_ELEMENT, PARCEL(landing_type), .write = write_block},
    {"UserLocation", bind_vector_text, PARCEL(landing_position)},
    {"UserLookAt", bind_vector_text, PARCEL(landing_look_at)},
    {"SeeAVs", bind_bool, PARCEL(see_avatars), .write = write_digit},
    {"AnyAVSnds", bind_bool, PARCEL(any_avatar_sounds), .write = write_digit},
    {"GrpAVSnds", bind_bool, PARCEL(group_avatar_sounds), .write = write_digit},
    {"MusicURL", PARCEL_TEXT(music_url)},
    {"MediaURL", PARCEL_TEXT(media_url)},
    {"MediaType", PARCEL_TEXT(media_type)},
    {"MediaDesc", PARCEL_TEXT(media_description)},
    {"MediaID", bind_id, PARCEL(media_texture_id)},
    {"MediaW", bind_integer, PARCEL(media_width)},
    {"MediaH", bind_integer, PARCEL(media_height)},
    {"MediaAutoScale", bind_bool, PARCEL(media_auto_scale), .write = write_digit},
    {"MediaLoop", bind_bool, PARCEL(media_loop)},
    {"ObscureMOAP", bind_bool, PARCEL(obscure_media)},
    {"Dwell", bind_dwell, PARCEL(dwell), .write = write_dwell},
    {"DwellAsOf", bind_integer, PARCEL(dwell_unix_s)}, /* Skerry's own */
    {"ParcelAccessList", bind_group, .children = LIST_BINDINGS},
    {"Bitmap", MEMBER_OF(struct parcel_file, bitmap), .write = write_bitmap},
    {"Area", PARCEL(area_m2), .write = write_unsigned},
    {"LocalID", PARCEL(local_id), .write = write_unsigned},
    {"Environment", MEMBER_OF(struct parcel_file, environment), .write = write_optional_text},
    {0},
};

bool parcel_xml_read(struct reading *reading, const struct xml_node *root, struct parcel *parcel,
                     struct buffer *bitmap, struct error *error)
{
    if (!bindings_read(reading, root, PARCEL_BINDINGS, parcel, &parcel->kept_id, error) ||
        !settle_landing(root, parcel, error))
        return false;
    const struct xml_node *node = xml_child(root, "Bitmap");
    return node ? bind_base64(&(struct bound){.node = node, .member = bitmap}, error)
                : error_set_kind(error, ERROR_REFUSED, "it has no Bitmap");
}

bool parcel_xml_write(struct buffer *file, const struct parcel *parcel, lludp_bytes bitmap,
                      const char *environment, const struct kept_source *kept, struct error *error)
{
    struct writing writing = {.out = file, .kept = kept, .error = error, .is_about_land = true};
    buffer_clear(file);
    buffer_append_text(file, XML_DECLARATION);
    xml_open(file, PARCEL_XML_ROOT);
    bindings_write(&writing, PARCEL_BINDINGS, &(struct parcel_file){*parcel, bitmap, environment},
                   parcel->kept_id);
    xml_close(file, PARCEL_XML_ROOT);
    return writing_finish(&writing);
}
