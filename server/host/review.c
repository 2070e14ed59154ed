/* Who runs a free region: a server that names it; if none does, a server that names no regions at
 * all, or one that stands in. A region goes back to a server that names it once it is empty. */
#include "host/review.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "grid/leases.h"

enum { FIRST_RETRY_DELAY_MS = 2000, LAST_RETRY_DELAY_MS = 5 * 60 * 1000 };

struct review {
    struct reviewer *reviewer;
    struct roster *roster;
    const struct host_config *config;
    struct db *db;
    struct server_records servers;
    struct directory_entries leased, free;
    bool is_retry_due;
    size_t changed_count, failed_count, resting_count, locked_count, excess_count;
    struct error failure; /* of the last region that could not start */
    bool is_spoilt;
    struct error trouble; /* if so: the database's */
};

static bool check(struct review *review, bool succeeded)
{
    review->is_spoilt |= !succeeded;
    return succeeded;
}

static void bury_the_dead(struct review *review)
{
    const struct server_record *self = servers_find(&review->servers, review->reviewer->server_id);
    for (size_t i = 0; self && i < review->servers.count; i++) {
        struct server_record *other = &review->servers.at[i];
        bool is_buried;
        if (other == self || !servers_is_dead(other, self) ||
            !check(review, servers_bury(review->db, other, &is_buried, &review->trouble)) ||
            !is_buried)
            continue;
        log_warning("%s is gone, so its regions are free", other->holder);
        other->wishes[0] = '\0';
    }
}

static bool is_wished_here(const struct review *review, const struct directory_entry *entry)
{
    return servers_wishes_for(review->config->regions, entry->record.name);
}

/* Another server that names the region and has not failed to start it; NULL if there is none. */
static const struct server_record *find_claimant(const struct review *review,
                                                 const struct directory_entry *entry)
{
    if (is_wished_here(review, entry))
        return NULL;
    for (size_t i = 0; i < review->servers.count; i++) {
        const struct server_record *other = &review->servers.at[i];
        if (!lludp_uuid_equal(other->id, entry->failed_server_id) &&
            servers_wishes_for(other->wishes, entry->record.name))
            return other;
    }
    return NULL;
}

static const struct directory_entry *find_lease(const struct review *review,
                                                const struct tenant *tenant)
{
    for (size_t i = 0; i < review->leased.count; i++) {
        const struct directory_entry *entry = &review->leased.at[i];
        if (lludp_uuid_equal(entry->record.id, tenant->lease.region_id))
            return entry->epoch == tenant->lease.epoch ? entry : NULL;
    }
    return NULL;
}

/* As its people are told; NULL if it goes on. `entry` is NULL if the lease is lost. */
static const char *reason_to_stop(const struct review *review, struct tenant *tenant,
                                  const struct directory_entry *entry)
{
    const char *name = region_identity(tenant->region)->name;
    if (!entry) {
        log_error("this server was silent for too long and has lost the region %s; changes since "
                  "then are not saved",
                  name);
        return "This region has moved to another server. Log in again.";
    }
    if (tenant->is_in_doubt) {
        log_error("the region %s cannot tell whether a change was saved, so it is loaded again "
                  "from the database; changes since then are not saved",
                  name);
        return "This region is restarting, because its database failed during a change. Log in "
               "again, and check what you last did.";
    }
    if (entry->is_wanted) {
        log_info("stopping the region %s, which a command has asked for", name);
        return "This region is closing for maintenance.";
    }
    const struct server_record *claimant = find_claimant(review, entry);
    if (!claimant || claimant->silent_ms > claimant->lease_ms / 2 ||
        !region_close_if_idle(tenant->region))
        return NULL;
    log_info("handing the region %s over to %s", name, claimant->holder);
    return "This region is moving to another server. Log in again.";
}

/* All are told first, so that their farewells overlap. */
static void stop_regions(struct review *review)
{
    struct tenant *tenant, *next;
    TAILQ_FOREACH(tenant, &review->roster->tenants, among_tenants)
    {
        const struct directory_entry *entry = find_lease(review, tenant);
        tenant->reason_to_stop = reason_to_stop(review, tenant, entry);
        if (tenant->reason_to_stop)
            region_begin_stop(tenant->region, tenant->reason_to_stop);
        const uint16_t port =
            tenant->reason_to_stop ? 0 : region_identity(tenant->region)->address.port;
        if (entry && entry->udp_port != port)
            check(review, directory_publish(review->db, &tenant->lease, port, &review->trouble));
    }
    for (tenant = TAILQ_FIRST(&review->roster->tenants); tenant; tenant = next) {
        next = TAILQ_NEXT(tenant, among_tenants);
        if (!tenant->reason_to_stop)
            continue;
        const bool may_save = find_lease(review, tenant) != NULL;
        struct error error;
        if (!roster_end(review->roster, tenant, tenant->reason_to_stop, &error) && may_save)
            log_error("a region has stopped with changes unsaved: %s", error.text);
        review->changed_count++;
    }
}

static void release_unused_leases(struct review *review)
{
    for (size_t i = 0; i < review->leased.count; i++) {
        const lludp_uuid id = review->leased.at[i].record.id;
        if (!roster_find(review->roster, id))
            check(review, leases_release(review->db, review->reviewer->server_id, id, NULL,
                                         &review->trouble));
    }
}

/* Standing in begins a lease after the start, so that servers can be started one by one. */
static bool should_run(const struct review *review, const struct directory_entry *entry)
{
    const struct host_config *config = review->config;
    const bool stands_in = config->stands_in && grid_postgres_url(review->roster->grid) &&
                           clock_now_ms() - review->reviewer->joined_ms >= config->lease_ms;
    return is_wished_here(review, entry) ||
           ((!config->regions[0] || stands_in) && !find_claimant(review, entry));
}

static void note_failure(struct review *review, const struct region_record *record,
                         const struct error *error)
{
    /* At the first review the last failure may become the server's own. */
    if (review->failed_count++ > 0)
        log_error("%s", review->failure.text);
    review->failure = *error;
    error_prefix(&review->failure, "cannot start the region %s", record->name);
    check(review, leases_release(review->db, review->reviewer->server_id, record->id, error->text,
                                 &review->trouble));
}

static void start_region(struct review *review, struct region_record record)
{
    struct roster *roster = review->roster;
    struct region_hold lease;
    struct error error;
    if (!leases_claim(roster->grid, review->reviewer->server_id, &record, &lease, &error)) {
        if (!check(review, error.kind == ERROR_BUSY))
            review->trouble = error;
        else if (!review->reviewer->has_reviewed)
            log_info("the region %s will start when it is free: %s", record.name, error.text);
        review->locked_count++;
        return;
    }
    const struct tenant *tenant = roster->count < review->config->max_regions
                                      ? roster_start(roster, &record, &lease, &error)
                                      : NULL;
    if (!tenant) {
        if (roster->count >= review->config->max_regions)
            error_set(&error, "its server runs %zu regions already; raise max_regions",
                      (size_t)roster->count);
        note_failure(review, &record, &error);
        return;
    }
    const uint16_t port = region_identity(tenant->region)->address.port;
    check(review, directory_publish(review->db, &lease, port, &review->trouble));
    log_info("the region %s is running on UDP port %u", record.name, port);
    review->changed_count++;
}

/* A full server still tries a region that it names, so that the failure lets others stand in. */
static void start_regions(struct review *review, bool are_wished)
{
    for (size_t i = 0; i < review->free.count && !review->reviewer->is_cancelled; i++) {
        const struct directory_entry *entry = &review->free.at[i];
        if (review->is_spoilt || is_wished_here(review, entry) != are_wished ||
            !should_run(review, entry))
            continue;
        if (!lludp_uuid_is_null(entry->failed_server_id) && !review->is_retry_due)
            review->resting_count++;
        else if (!are_wished && review->roster->count >= review->config->max_regions)
            review->excess_count++;
        else
            start_region(review, entry->record);
    }
}

static struct review conduct(struct reviewer *reviewer)
{
    struct review review = {.reviewer = reviewer,
                            .roster = reviewer->roster,
                            .config = reviewer->roster->config,
                            .db = grid_db(reviewer->roster->grid),
                            .is_retry_due = clock_now_ms() >= reviewer->retry_ms};
    struct error *trouble = &review.trouble;
    if (check(&review,
              servers_list(review.db, &review.servers, trouble) &&
                  directory_list_leased(review.db, reviewer->server_id, &review.leased, trouble))) {
        stop_regions(&review);
        release_unused_leases(&review);
        bury_the_dead(&review);
        /* A burial that has failed must not keep other regions from starting. */
        const bool was_spoilt = review.is_spoilt;
        review.is_spoilt = false;
        if (servers_find(&review.servers, reviewer->server_id) &&
            check(&review, directory_list_free(review.db, &review.free, trouble))) {
            start_regions(&review, true);
            start_regions(&review, false);
        }
        review.is_spoilt |= was_spoilt;
    }
    free(review.servers.at);
    free(review.leased.at);
    free(review.free.at);
    return review;
}

/* Logs what is new, and returns when the next review is due. */
static lludp_time_ms conclude(struct reviewer *reviewer, const struct review *review)
{
    if (review->is_spoilt && !reviewer->is_in_trouble && !review->trouble.is_database_away)
        log_warning("cannot tell which regions to run, and will try again: %s",
                    review->trouble.text);
    if (review->excess_count > 0 && !reviewer->is_full)
        log_warning("this server has its max_regions, and leaves %zu regions to others",
                    review->excess_count);
    if (review->changed_count > 0)
        memory_return_unused();
    reviewer->has_reviewed = true;
    reviewer->is_in_trouble = review->is_spoilt;
    reviewer->is_full = review->excess_count > 0;

    const lludp_time_ms now_ms = clock_now_ms();
    if (review->failed_count > 0) {
        log_error("%s", review->failure.text);
        reviewer->retry_delay_ms =
            MIN(MAX(2 * reviewer->retry_delay_ms, FIRST_RETRY_DELAY_MS), LAST_RETRY_DELAY_MS);
        reviewer->retry_ms = now_ms + reviewer->retry_delay_ms;
    }
    if (review->is_spoilt)
        return now_ms + FIRST_RETRY_DELAY_MS;
    reviewer->failing_count = review->failed_count + review->resting_count;
    if (reviewer->failing_count == 0)
        reviewer->retry_ms = reviewer->retry_delay_ms = 0;
    if (review->locked_count > 0)
        return now_ms + FIRST_RETRY_DELAY_MS;
    return reviewer->failing_count > 0 ? reviewer->retry_ms : LLUDP_NEVER;
}

static bool warn_of_idle_wishes(struct db *db, const char *wishes, struct error *error)
{
    struct directory_entries all = {0};
    const bool is_listed = !*wishes || directory_list(db, &all, error);
    char list[SERVERS_WISHES_SIZE];
    text_copy(list, sizeof list, wishes);
    for (char *rest = list, *wish; is_listed && (wish = strsep(&rest, ","));) {
        wish += strspn(wish, " \t");
        bool is_met = !*wish;
        for (size_t i = 0; !is_met && i < all.count; i++)
            is_met = servers_wishes_for(wish, all.at[i].record.name);
        if (!is_met)
            log_warning("no region is called %s yet; skerry region list shows them", wish);
    }
    free(all.at);
    return is_listed;
}

bool review_first(struct reviewer *reviewer, lludp_time_ms *due_ms, struct error *error)
{
    struct roster *roster = reviewer->roster;
    reviewer->joined_ms = clock_now_ms();
    if (!warn_of_idle_wishes(grid_db(roster->grid), roster->config->regions, error))
        return false;
    const struct review review = conduct(reviewer);
    if (roster->count == 0 && (review.failed_count > 0 || review.is_spoilt)) {
        *error = review.failed_count > 0 ? review.failure : review.trouble;
        return false;
    }
    if (roster->count == 0)
        log_info("no region is free for this server, so it stands by");
    *due_ms = conclude(reviewer, &review);
    return true;
}

lludp_time_ms review_again(struct reviewer *reviewer)
{
    const struct review review = conduct(reviewer);
    return conclude(reviewer, &review);
}
