/* Servers, their leases, and the directory of regions. */
#include <semaphore.h>
#include <stdlib.h>

#include "base/random.h"
#include "base/text.h"
#include "grid/estate.h"
#include "grid/leases.h"
#include "grid/servers.h"
#include "server/scratch.h"

static struct region_record add(struct scratch *scratch, const char *name, uint32_t x, uint32_t y,
                                uint32_t size_m)
{
    struct region_record record = {
        .estate_id = ESTATE_FIRST_ID, .grid_x = x, .grid_y = y, .size_m = size_m};
    text_copy(record.name, sizeof record.name, name);
    assert_succeeds(scratch, regions_create(scratch->db, &record, &scratch->error));
    return record;
}

static struct server_record join(struct scratch *scratch)
{
    struct server_record server = {.id = random_uuid(), .lease_ms = SERVERS_DEFAULT_LEASE_MS};
    assert_succeeds(scratch, servers_join(scratch->db, &server, &scratch->error));
    return server;
}

static void the_directory_finds_regions_of_any_size_by_point_and_by_nearness(void **state)
{
    struct scratch *scratch = *state;
    const struct region_record big = add(scratch, "Big", 0, 0, 2048);
    const struct region_record near = add(scratch, "Near", 9, 9, 256);
    add(scratch, "Beyond", 10, 0, 256);

    struct directory_entry entry;
    assert_succeeds(scratch, directory_find_at(scratch->db, 2047, 2047, &entry, &scratch->error));
    assert_string_equal(entry.record.name, "Big");
    assert_false(entry.is_running);
    assert_fails(scratch, directory_find_at(scratch->db, 2048, 0, &entry, &scratch->error),
                 ERROR_NOT_FOUND, "no such region");

    const struct region_record *const pair[] = {&big, &near};
    for (size_t i = 0; i < 2; i++) {
        struct directory_entries found = {0};
        assert_succeeds(scratch,
                        directory_list_near(scratch->db, pair[i], &found, &scratch->error));
        assert_int_equal(found.count, 1);
        assert_string_equal(found.at[0].record.name, pair[1 - i]->name);
        free(found.at);
    }
}

static void wishes_match_whole_names_in_any_case_and_with_wildcards(void **state)
{
    (void)state;
    assert_true(servers_wishes_for("Welcome , \u00eele *", "WELCOME"));
    assert_true(servers_wishes_for("Welcome , \u00eele *", "\u00cele Verte"));
    assert_true(servers_wishes_for("Sandbox [PG]", "Sandbox [PG]"));
    assert_true(servers_wishes_for("Here? there", "Here, there"));
    assert_false(servers_wishes_for("Welcome", "Welcome East"));
    assert_false(servers_wishes_for(" , ", "Welcome"));
    assert_false(servers_wishes_for("", "Welcome"));
}

static void silence_counts_only_before_a_judge_who_was_heard_throughout(void **state)
{
    (void)state;
    static const struct {
        int64_t silent_ms, judge_steady_ms, judge_silent_ms, judge_lease_ms;
        bool is_dead;
    } CASES[] = {
        {20001, 20000, 0, 20000, true},      {20000, 99000, 0, 20000, false},
        {99000, 19999, 0, 20000, false},     /* the database has only just come back */
        {99000, 99000, 99000, 20000, false}, /* and the judge's heartbeat has yet to resume */
        {50000, 99000, 0, 60000, false},     /* a slow judge can miss a short outage */
    };
    for (size_t i = 0; i < sizeof CASES / sizeof CASES[0]; i++) {
        const struct server_record server = {.lease_ms = 20000, .silent_ms = CASES[i].silent_ms};
        const struct server_record judge = {.lease_ms = CASES[i].judge_lease_ms,
                                            .silent_ms = CASES[i].judge_silent_ms,
                                            .steady_ms = CASES[i].judge_steady_ms};
        assert_int_equal(servers_is_dead(&server, &judge), CASES[i].is_dead);
    }
}

static void a_region_has_a_command_or_a_server_but_never_both(void **state)
{
    struct scratch *scratch = *state;
    struct error *error = &scratch->error;
    struct region_record region = add(scratch, "East", 1, 1, 256);
    struct lock folder_lock = {0};
    assert_succeeds(scratch, !grid_folder(scratch->grid) ||
                                 lock_take(scratch->grid, LOCK_OF_SERVER, "", &folder_lock, error));
    const struct server_record server = join(scratch);
    struct region_hold lease, hold;

    assert_succeeds(scratch, leases_claim(scratch->grid, server.id, &region, &lease, error));
    assert_fails(scratch, leases_claim(scratch->grid, server.id, &region, &hold, error), ERROR_BUSY,
                 "another process");
    assert_fails(scratch, regions_hold(scratch->grid, &region, "a test", &hold, error), ERROR_BUSY,
                 "in use by skerry serve (process ");
    assert_succeeds(scratch, leases_release(scratch->db, server.id, region.id, NULL, error));

    assert_succeeds(scratch, regions_hold(scratch->grid, &region, "a test", &hold, error));
    assert_fails(scratch, regions_check_hold(scratch->db, &lease, error), ERROR_REFUSED, "taken");
    assert_fails(scratch, leases_claim(scratch->grid, server.id, &region, &lease, error),
                 ERROR_BUSY, "another process");
    regions_release(&hold);
    lock_release(&folder_lock);
}

/* A write that has passed its check, and stays open until the burial has begun to wait for it. */
struct slow_write {
    struct region_hold lease;
    sem_t checked;
    _Atomic bool is_buried;
    bool was_overtaken, is_committed;
};

static bool write_slowly(struct db *db, void *context, struct error *error)
{
    struct slow_write *write = context;
    if (!regions_check_hold(db, &write->lease, error))
        return false;
    sem_post(&write->checked);
    int64_t waiting_count = 0;
    while (waiting_count == 0 && !write->is_buried) {
        if (!db_query_integer(db,
                              "SELECT count(*) FROM pg_locks, pg_sleep(0.01) WHERE NOT granted"
                              " AND pg_backend_pid() = ANY (pg_blocking_pids(pid))",
                              DB_NO_ARGUMENTS, &waiting_count, error))
            return false;
    }
    write->was_overtaken = write->is_buried;
    return true;
}

static void commit_slowly(struct db *db, void *context)
{
    struct slow_write *write = context;
    write->is_committed = db_transaction(db, write_slowly, write, &(struct error){0});
}

static void the_epoch_does_not_rise_beneath_a_write(void **state)
{
    struct scratch *scratch = *state;
    struct error *error = &scratch->error;
    if (!grid_postgres_url(scratch->grid))
        skip(); /* SQLite has one writer at a time */
    struct region_record region = add(scratch, "East", 1, 1, 256);
    const struct server_record server = join(scratch);
    struct slow_write write = {0};
    sem_init(&write.checked, 0, 0);
    assert_succeeds(scratch, leases_claim(scratch->grid, server.id, &region, &write.lease, error));
    assert_true(grid_submit(scratch->grid, GRID_COMMITS, commit_slowly, &write));
    sem_wait(&write.checked);

    const bool has_left = servers_leave(scratch->db, server.id, error);
    write.is_buried = true;
    grid_drain(scratch->grid);
    assert_succeeds(scratch, has_left);
    assert_true(write.is_committed);
    assert_false(write.was_overtaken);
    assert_fails(scratch, regions_check_hold(scratch->db, &write.lease, error), ERROR_REFUSED,
                 "taken over");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(the_directory_finds_regions_of_any_size_by_point_and_by_nearness),
        cmocka_unit_test(wishes_match_whole_names_in_any_case_and_with_wildcards),
        cmocka_unit_test(silence_counts_only_before_a_judge_who_was_heard_throughout),
        WORLD_TEST(a_region_has_a_command_or_a_server_but_never_both),
        WORLD_TEST(the_epoch_does_not_rise_beneath_a_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
