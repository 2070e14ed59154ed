/* A group's members, and who has which role, over UDP.
 *
 * Viewers count what arrives against a total, so a list is read whole at one moment. It can be
 * larger than a circuit's queue, so it is sent a page at a time while that queue is short. */
#include <stdlib.h>

#include "grid/group_roster.h"
#include "viewer/alerts.h"
#include "viewer/lookup.h"
#include "viewer/subjects.h"

enum {
    PAGE_BLOCKS = 800, /* whole datagrams of either message */
    SHORT_QUEUE_BYTES = 64 << 10,
    RETRY_MS = 20,
    MAX_LISTINGS = 32, /* longer than a page, and under way in one region */
    MAX_LISTINGS_PER_CLIENT = 4,
};

struct listing;
typedef void page_sender(lludp_client *client, struct listing *listing);

struct listing {
    LIST_ENTRY(listing) among_listings;
    lludp_client_id client_id;
    lludp_uuid reader_id, group_id, request_id;
    page_sender *send_page;
    struct roster roster;
    uint32_t pair_count;
    size_t sent_count; /* of the roster's entries */
};

struct group_rosters {
    uv_timer_t timer;
    lludp_region *lludp;
    LIST_HEAD(, listing) listings;
};

static void send_members(lludp_client *client, struct listing *listing)
{
    const struct roster *roster = &listing->roster;
    lludp_group_members_reply_member_data blocks[PAGE_BLOCKS];
    struct roster_status statuses[PAGE_BLOCKS];
    size_t count = 0;
    for (; count < PAGE_BLOCKS && listing->sent_count < roster->count; count++) {
        const struct roster_entry *entry = &roster->entries[listing->sent_count++];
        statuses[count] = roster_status_of(entry);
        blocks[count] = (lludp_group_members_reply_member_data){
            .agent_id = entry->account_id,
            .online_status = statuses[count].text,
            .agent_powers = entry->powers,
            .title = roster->roles.roles[entry->title_role].title,
            .is_owner = entry->is_owner,
        };
    }
    const lludp_group_members_reply reply = {listing->reader_id,
                                             listing->group_id,
                                             listing->request_id,
                                             (int32_t)roster->count,
                                             blocks,
                                             count};
    lludp_send_group_members_reply(client, &reply);
}

/* Viewers put every member in Everyone, the first role, by themselves. */
static size_t write_pairs(const struct roster *roster, const struct roster_entry *entry,
                          lludp_group_role_members_reply_member_data *blocks)
{
    size_t count = 0;
    for (size_t place = 1; place < roster->roles.count; place++) {
        if (entry->role_bits & 1U << place)
            blocks[count++] = (lludp_group_role_members_reply_member_data){
                roster->roles.roles[place].id, entry->account_id};
    }
    return count;
}

static void send_pairs(lludp_client *client, struct listing *listing)
{
    const struct roster *roster = &listing->roster;
    lludp_group_role_members_reply_member_data blocks[PAGE_BLOCKS + GROUP_MAX_ROLES];
    size_t count = 0;
    while (count < PAGE_BLOCKS && listing->sent_count < roster->count)
        count += write_pairs(roster, &roster->entries[listing->sent_count++], blocks + count);
    const lludp_group_role_members_reply reply = {listing->reader_id,
                                                  listing->group_id,
                                                  listing->request_id,
                                                  listing->pair_count,
                                                  blocks,
                                                  count};
    if (count > 0 || listing->pair_count == 0)
        lludp_send_group_role_members_reply(client, &reply);
}

static void free_listing(struct listing *listing)
{
    roster_free(&listing->roster);
    free(listing);
}

static void on_timer(uv_timer_t *timer)
{
    struct group_rosters *rosters = timer->data;
    for (struct listing *listing = LIST_FIRST(&rosters->listings), *next; listing; listing = next) {
        next = LIST_NEXT(listing, among_listings);
        lludp_client *client = lludp_region_find_client(rosters->lludp, listing->client_id);
        if (client && lludp_client_statistics_of(client).queued_bytes <= SHORT_QUEUE_BYTES)
            listing->send_page(client, listing);
        if (!client || listing->sent_count == listing->roster.count) {
            LIST_REMOVE(listing, among_listings);
            free_listing(listing);
        }
    }
    if (LIST_EMPTY(&rosters->listings))
        uv_timer_stop(timer);
}

static bool has_room(const struct group_rosters *rosters, lludp_client_id client_id)
{
    size_t count = 0, own_count = 0;
    const struct listing *listing;
    LIST_FOREACH(listing, &rosters->listings, among_listings)
    {
        count++;
        own_count += listing->client_id == client_id;
    }
    return count < MAX_LISTINGS && own_count < MAX_LISTINGS_PER_CLIENT;
}

struct roster_lookup {
    struct lookup lookup;
    struct group_rosters *rosters;
    struct listing *listing;
};

static bool read_roster(struct db *db, void *context, struct error *error)
{
    struct listing *listing = ((struct roster_lookup *)context)->listing;
    struct roster *roster = &listing->roster;
    if (!roster_load(db, listing->group_id, listing->reader_id, roster, error))
        return error->kind == ERROR_NOT_FOUND;
    lludp_group_role_members_reply_member_data pairs[GROUP_MAX_ROLES];
    for (size_t i = 0; i < roster->count; i++)
        listing->pair_count += (uint32_t)write_pairs(roster, &roster->entries[i], pairs);
    return true;
}

/* What is left to send moves to a listing of its own, which outlives the lookup. */
static void begin_sending(lludp_client *client, const struct lookup *lookup)
{
    const struct roster_lookup *job = (const struct roster_lookup *)lookup;
    struct group_rosters *rosters = job->rosters;
    struct listing *listing = job->listing;
    const size_t block_count =
        listing->send_page == send_members ? listing->roster.count : listing->pair_count;
    if (block_count <= PAGE_BLOCKS) {
        listing->send_page(client, listing);
        return;
    }
    struct listing *rest = has_room(rosters, listing->client_id) ? malloc(sizeof *rest) : NULL;
    if (!rest) {
        alert_send(client, "Cannot list the members: too many long lists are being sent.");
        return;
    }
    *rest = *listing;
    listing->roster.entries = NULL;
    if (LIST_EMPTY(&rosters->listings))
        uv_timer_start(&rosters->timer, on_timer, 0, RETRY_MS);
    LIST_INSERT_HEAD(&rosters->listings, rest, among_listings);
}

static void release(struct lookup *lookup)
{
    free_listing(((struct roster_lookup *)lookup)->listing);
}

static void list(struct group_rosters *rosters, lludp_client *client, page_sender *send_page,
                 lludp_uuid group_id, lludp_uuid request_id)
{
    struct roster_lookup *job = malloc(sizeof *job);
    struct listing *listing = malloc(sizeof *listing);
    if (!job || !listing) {
        free(job);
        free(listing);
        return;
    }
    *listing = (struct listing){.client_id = lludp_client_id_of(client),
                                .reader_id = agent_of(client)->actor.id,
                                .group_id = group_id,
                                .request_id = request_id,
                                .send_page = send_page};
    *job =
        (struct roster_lookup){{read_roster, begin_sending, .release = release}, rosters, listing};
    lookup_start(client, &job->lookup);
}

static void on_members_request(lludp_client *client, const lludp_group_members_request *request,
                               void *rosters)
{
    list(rosters, client, send_members, request->group_id, request->request_id);
}

static void on_pairs_request(lludp_client *client, const lludp_group_role_members_request *request,
                             void *rosters)
{
    list(rosters, client, send_pairs, request->group_id, request->request_id);
}

bool group_rosters_subscribe(struct frontend *frontend, struct error *error)
{
    struct group_rosters *rosters = calloc(1, sizeof *rosters);
    if (!rosters)
        return error_no_memory(error);
    rosters->lludp = frontend->lludp;
    uv_timer_init(&frontend->region->loop, &rosters->timer);
    rosters->timer.data = rosters;
    frontend->group_rosters = rosters;
    lludp_on_group_members_request(frontend->lludp, on_members_request, rosters);
    lludp_on_group_role_members_request(frontend->lludp, on_pairs_request, rosters);
    return true;
}

static void on_closed(uv_handle_t *timer)
{
    free(timer->data);
}

void group_rosters_destroy(struct group_rosters *rosters)
{
    if (!rosters)
        return;
    for (struct listing *listing = LIST_FIRST(&rosters->listings), *next; listing; listing = next) {
        next = LIST_NEXT(listing, among_listings);
        free_listing(listing);
    }
    uv_close((uv_handle_t *)&rosters->timer, on_closed);
}
