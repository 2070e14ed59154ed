/* The list of regions, and holding one. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "grid/estate.h"
#include "grid/regions.h"
#include "server/scratch.h"

static bool add(struct scratch *scratch, const char *name, uint32_t x, uint32_t y, uint32_t size_m)
{
    struct region_record record = {
        .estate_id = ESTATE_FIRST_ID, .grid_x = x, .grid_y = y, .size_m = size_m};
    text_copy(record.name, sizeof record.name, name);
    return regions_create(scratch->db, &record, &scratch->error);
}

static bool hold(struct scratch *scratch, const char *name, const char *holder,
                 struct region_hold *result)
{
    struct region_record record;
    *result = (struct region_hold){0};
    return regions_find_by_name(scratch->db, name, &record, &scratch->error) &&
           regions_hold(scratch->grid, &record, holder, result, &scratch->error);
}

static void regions_are_listed_in_the_order_of_creation(void **state)
{
    struct scratch *scratch = *state;
    assert_succeeds(scratch, add(scratch, "East", 1001, 1000, 512));
    assert_succeeds(scratch, add(scratch, "Away", 7, 9, 256));
    scratch_reopen(scratch);

    struct region_record *records;
    size_t count;
    assert_succeeds(scratch, regions_list(scratch->db, &records, &count, &scratch->error));
    assert_int_equal(count, 3);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(records[i].ordinal, i);
    assert_int_equal(records[1].size_m, 512);
    assert_string_equal(records[2].name, "Away");
    assert_int_equal(region_record_handle(&records[2]), lludp_region_handle(7 * 256, 9 * 256));
    free(records);
}

static void a_name_is_found_and_taken_in_any_letter_case(void **state)
{
    struct scratch *scratch = *state;
    assert_succeeds(scratch, add(scratch, "\u00cele Verte", 1, 1, 256));
    struct region_record record;
    assert_succeeds(scratch,
                    regions_find_by_name(scratch->db, "\u00eeLE VERTE", &record, &scratch->error));
    assert_string_equal(record.name, "\u00cele Verte");
    assert_fails(scratch, add(scratch, "WELCOME", 5, 5, 256), ERROR_REFUSED, "called Welcome");
    assert_fails(scratch, regions_find_by_name(scratch->db, "Wel\xff", &record, &scratch->error),
                 ERROR_NOT_FOUND, "no such region");
}

static void regions_may_touch_but_not_overlap(void **state)
{
    struct scratch *scratch = *state;
    assert_fails(scratch, add(scratch, "Big", 999, 999, 512), ERROR_REFUSED, "overlap Welcome");
    assert_succeeds(scratch, add(scratch, "Big", 998, 999, 512));
    assert_fails(scratch, add(scratch, "Small", 999, 1000, 256), ERROR_REFUSED, "overlap Big");
    assert_succeeds(scratch, add(scratch, "Small", 999, 1001, 256));
}

static void impossible_regions_are_refused(void **state)
{
    struct scratch *scratch = *state;
    assert_fails(scratch, add(scratch, "", 1, 1, 256), ERROR_REFUSED, "cannot name");
    assert_fails(scratch, add(scratch, "A B ", 1, 1, 256), ERROR_REFUSED, "cannot name");
    assert_fails(scratch, add(scratch, "A&B", 1, 1, 256), ERROR_REFUSED, "cannot name");
    assert_fails(scratch, add(scratch, "A", 1, 1, 300), ERROR_REFUSED, "multiple of 256");
    assert_fails(scratch, add(scratch, "A", 1, 1, 4096), ERROR_REFUSED, "up to 2048");
    assert_fails(scratch, add(scratch, "A", 65535, 1, 512), ERROR_REFUSED, "off the grid");
}

static void a_held_region_is_refused_to_others_until_released(void **state)
{
    struct scratch *scratch = *state;
    assert_succeeds(scratch, add(scratch, "East", 1001, 1000, 256));
    struct region_hold first, second;
    assert_succeeds(scratch, hold(scratch, "Welcome", "skerry serve", &first));
    assert_fails(scratch, hold(scratch, "Welcome", "skerry import", &second), ERROR_BUSY,
                 "region Welcome is in use by skerry serve (process ");
    assert_succeeds(scratch, hold(scratch, "East", "skerry import", &second));
    assert_succeeds(scratch, regions_check_hold(scratch->db, &first, &scratch->error));
    regions_release(&second);

    const struct region_hold stale = first;
    regions_release(&first);
    assert_succeeds(scratch, hold(scratch, "Welcome", "skerry import", &second));
    assert_fails(scratch, regions_check_hold(scratch->db, &stale, &scratch->error), ERROR_REFUSED,
                 "taken over");
    regions_release(&second);
}

static void with_the_lock_file_deleted_only_the_newer_holder_may_write(void **state)
{
    scratch_skip_on_postgres("there is no lock file");
    struct scratch *scratch = *state;
    struct region_hold older, newer;
    assert_succeeds(scratch, hold(scratch, "Welcome", "skerry serve", &older));
    char name[64];
    snprintf(name, sizeof name, "data/region-%s.lock", lludp_uuid_format(older.region_id).text);
    assert_int_equal(unlink(scratch_path(scratch, name).text), 0);

    assert_succeeds(scratch, hold(scratch, "Welcome", "skerry serve", &newer));
    assert_false(regions_check_hold(scratch->db, &older, &scratch->error));
    assert_succeeds(scratch, regions_check_hold(scratch->db, &newer, &scratch->error));
    regions_release(&older);
    regions_release(&newer);
}

static void a_killed_holder_loses_no_commit_and_blocks_no_restart(void **state)
{
    struct scratch *scratch = *state;
    struct region_hold held;
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        scratch_reopen(scratch);
        if (hold(scratch, "Welcome", "skerry serve", &held) &&
            add(scratch, "East", 1001, 1000, 256))
            raise(SIGKILL);
        _exit(EXIT_FAILURE);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));

    scratch_reopen(scratch);
    assert_succeeds(scratch, hold(scratch, "Welcome", "skerry serve", &held));
    assert_int_equal(held.epoch, 2);
    regions_release(&held);
    assert_fails(scratch, add(scratch, "East", 1, 1, 256), ERROR_REFUSED, "already");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(regions_are_listed_in_the_order_of_creation),
        WORLD_TEST(a_name_is_found_and_taken_in_any_letter_case),
        WORLD_TEST(regions_may_touch_but_not_overlap),
        WORLD_TEST(impossible_regions_are_refused),
        WORLD_TEST(a_held_region_is_refused_to_others_until_released),
        WORLD_TEST(with_the_lock_file_deleted_only_the_newer_holder_may_write),
        FOLDER_TEST(a_killed_holder_loses_no_commit_and_blocks_no_restart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
