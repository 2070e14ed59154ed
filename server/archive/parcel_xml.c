/* A parcel file. */
#include "archive/region_xml.h"

#define ACCESS(member) MEMBER_OF(struct parcel_access, member)

static const struct binding ACCESS_BINDINGS[] = {
    {"AgentID", bind_id, ACCESS(agent_id)},
    {"Time", bind_integer, ACCESS(expires_unix_s)},
    {"AccessList", bind_integer, ACCESS(flags)},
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

static const struct binding LIST_BINDINGS[] = {
    {"ParcelAccessEntry", bind_access, .offset = 0},
    {0},
};

#define PARCEL(member) MEMBER_OF(struct parcel, member)
#define PARCEL_TEXT(member) bind_text, PARCEL(member), .argument = PARCEL_MAX_TEXT_BYTES

static const struct binding PARCEL_BINDINGS[] = {
    {"GlobalID", bind_id, PARCEL(id)},
    {"Name", PARCEL_TEXT(name)},
    {"Description", PARCEL_TEXT(description)},
    {"OwnerID", bind_id, PARCEL(owner_id)},
    {"GroupID", bind_id, PARCEL(group_id)},
    {"IsGroupOwned", bind_bool, PARCEL(is_group_owned)},
    {"Flags", bind_integer, PARCEL(flags)},
    {"Status", bind_integer, PARCEL(status)},
    {"Category", bind_integer, PARCEL(category)},
    {"ClaimDate", bind_integer, PARCEL(claimed_unix_s)},
    {"ClaimPrice", bind_integer, PARCEL(claim_price)},
    {"SalePrice", bind_integer, PARCEL(sale_price)},
    {"PassPrice", bind_integer, PARCEL(pass_price)},
    {"PassHours", bind_float, PARCEL(pass_hours)},
    {"AuctionID", bind_integer, PARCEL(auction_id)},
    {"AuthBuyerID", bind_id, PARCEL(buyer_id)},
    {"SnapshotID", bind_id, PARCEL(snapshot_id)},
    {"OtherCleanTime", bind_integer, PARCEL(auto_return_minutes)},
    {"LandingType", bind_integer, PARCEL(landing_type)},
    {"UserLocation", bind_vector_text, PARCEL(landing_position)},
    {"UserLookAt", bind_vector_text, PARCEL(landing_look_at)},
    {"SeeAVs", bind_bool, PARCEL(see_avatars)},
    {"AnyAVSnds", bind_bool, PARCEL(any_avatar_sounds)},
    {"GrpAVSnds", bind_bool, PARCEL(group_avatar_sounds)},
    {"MusicURL", PARCEL_TEXT(music_url)},
    {"MediaURL", PARCEL_TEXT(media_url)},
    {"MediaType", PARCEL_TEXT(media_type)},
    {"MediaDesc", PARCEL_TEXT(media_description)},
    {"MediaID", bind_id, PARCEL(media_texture_id)},
    {"MediaW", bind_integer, PARCEL(media_width)},
    {"MediaH", bind_integer, PARCEL(media_height)},
    {"MediaAutoScale", bind_bool, PARCEL(media_auto_scale)},
    {"MediaLoop", bind_bool, PARCEL(media_loop)},
    {"ObscureMOAP", bind_bool, PARCEL(obscure_media)},
    {"ParcelAccessList", bind_group, .children = LIST_BINDINGS},
    {.name = "Bitmap"},
    {.name = "Area"},
    {.name = "LocalID"},
    {0},
};

bool parcel_xml_read(struct reading *reading, const struct xml_node *root, struct parcel *parcel,
                     struct buffer *bitmap, struct error *error)
{
    if (!bindings_read(reading, root, PARCEL_BINDINGS, parcel, &parcel->kept_id, error))
        return false;
    const struct xml_node *node = xml_child(root, "Bitmap");
    return node ? bind_base64(&(struct bound){.node = node, .member = bitmap}, error)
                : error_set_kind(error, ERROR_REFUSED, "it has no Bitmap");
}
