/* The quota, the turnover of bakes, reading in parts, and the cache. */
#include "grid/uploads.h"

#include <stdlib.h>

#include "base/permissions.h"
#include "grid/asset_access.h"
#include "grid/asset_cache.h"
#include "server/scratch.h"

enum { MIB = 1 << 20 };

static uint8_t noise[3 * MIB];

static lludp_uuid numbered(unsigned number)
{
    return (lludp_uuid){{1, (uint8_t)(number >> 8), (uint8_t)number}};
}

/* Each number has bytes of its own. */
static struct upload upload_of(lludp_uuid account_id, unsigned number, size_t size)
{
    return (struct upload){
        account_id, numbered(number), ASSET_TEXTURE, {noise + number, size}, .is_checked = true};
}

static bool store(struct scratch *scratch, struct upload upload)
{
    return uploads_store(scratch->db, &upload, &scratch->error);
}

static void store_bake(struct scratch *scratch, struct upload upload)
{
    assert_succeeds(scratch, uploads_store_bake(scratch->db, &upload, &scratch->error));
}

static bool exists(struct scratch *scratch, unsigned number)
{
    enum asset_type type;
    return assets_find_type(scratch->db, numbered(number), &type, &scratch->error);
}

static int64_t used_bytes(struct scratch *scratch, lludp_uuid account_id)
{
    struct upload_quota quota;
    assert_succeeds(scratch, uploads_read_quota(scratch->db, account_id, &quota, &scratch->error));
    return quota.used_bytes;
}

static void an_upload_past_the_quota_leaves_nothing_and_touches_no_other_account(void **state)
{
    struct scratch *scratch = *state;
    lludp_uuid ann = scratch_add_account(scratch, "Ann Tester", NULL, false);
    lludp_uuid bob = scratch_add_account(scratch, "Bob Tester", NULL, false);
    assert_succeeds(scratch, uploads_set_quota(scratch->db, ann, MIB, &scratch->error));
    assert_succeeds(scratch, store(scratch, upload_of(ann, 1, MIB - UPLOADS_OVERHEAD_BYTES)));
    assert_succeeds(scratch, store(scratch, upload_of(ann, 1, MIB - UPLOADS_OVERHEAD_BYTES)));
    assert_fails(scratch, store(scratch, upload_of(ann, 2, 1)), ERROR_REFUSED, "quota of 1 MiB");
    assert_false(exists(scratch, 2));
    assert_int_equal(used_bytes(scratch, ann), MIB);
    assert_succeeds(scratch, store(scratch, upload_of(bob, 2, MIB)));
    assert_fails(scratch, store(scratch, upload_of(bob, 1, 5)), ERROR_REFUSED, "another asset");
}

static void an_unchecked_upload_is_checked(void **state)
{
    struct scratch *scratch = *state;
    struct upload upload =
        upload_of(scratch_add_account(scratch, "Ann Tester", NULL, false), 1, 900);
    upload.is_checked = false;
    assert_fails(scratch, store(scratch, upload), ERROR_REFUSED, "JPEG 2000");
    assert_fails(scratch, uploads_store_bake(scratch->db, &upload, &scratch->error), ERROR_REFUSED,
                 "JPEG 2000");
}

static void old_bakes_make_way_unless_worn_and_none_counts_against_the_quota(void **state)
{
    struct scratch *scratch = *state;
    lludp_uuid ann = scratch_add_account(scratch, "Ann Tester", NULL, false);
    lludp_uuid bob = scratch_add_account(scratch, "Bob Tester", NULL, false);
    store_bake(scratch, upload_of(ann, 1, 100));
    store_bake(scratch, upload_of(ann, 2, 100));
    struct upload same_bytes = upload_of(bob, 2, 100);
    same_bytes.asset_id = numbered(3);
    store_bake(scratch, same_bytes);
    const lludp_uuid worn = numbered(1);
    assert_succeeds(scratch, uploads_keep_bakes(scratch->db, ann, &worn, 1, &scratch->error));
    for (unsigned i = 0; i < UPLOADS_SPARE_BAKES; i++)
        store_bake(scratch, upload_of(ann, 10 + i, 100));
    assert_true(exists(scratch, 1) && !exists(scratch, 2) && exists(scratch, 3) &&
                exists(scratch, 10));

    assert_succeeds(scratch, uploads_keep_bakes(scratch->db, ann, NULL, 0, &scratch->error));
    store_bake(scratch, upload_of(ann, 4, 100));
    assert_true(exists(scratch, 1) && !exists(scratch, 11) && exists(scratch, 12));
    assert_int_equal(used_bytes(scratch, ann), 0);
    int64_t chunks;
    assert_succeeds(scratch, db_query_integer(scratch->db, "SELECT count(*) FROM asset_chunks",
                                              DB_NO_ARGUMENTS, &chunks, &scratch->error));
    assert_int_equal(chunks, UPLOADS_SPARE_BAKES + 1);
}

static void a_bake_that_is_uploaded_again_for_an_item_is_charged_and_stays(void **state)
{
    struct scratch *scratch = *state;
    lludp_uuid ann = scratch_add_account(scratch, "Ann Tester", NULL, false);
    store_bake(scratch, upload_of(ann, 1, 100));
    assert_succeeds(scratch, store(scratch, upload_of(ann, 1, 100)));
    assert_int_equal(used_bytes(scratch, ann), 100 + UPLOADS_OVERHEAD_BYTES);
    store_bake(scratch, upload_of(ann, 1, 100));
    for (unsigned i = 0; i < UPLOADS_SPARE_BAKES; i++)
        store_bake(scratch, upload_of(ann, 10 + i, 100));
    assert_true(exists(scratch, 1));
}

static void spare_bakes_are_also_bounded_by_their_size(void **state)
{
    struct scratch *scratch = *state;
    lludp_uuid ann = scratch_add_account(scratch, "Ann Tester", NULL, false);
    for (unsigned i = 0; i <= UPLOADS_SPARE_BAKE_BYTES / (2 * MIB); i++) {
        struct upload bake = upload_of(ann, 0, (size_t)2 * MIB);
        bake.asset_id = numbered(i);
        store_bake(scratch, bake);
    }
    assert_true(!exists(scratch, 0) && exists(scratch, 1));
}

static void any_span_is_read_as_its_chunks_and_no_more(void **state)
{
    struct scratch *scratch = *state;
    lludp_uuid ann = scratch_add_account(scratch, "Ann Tester", NULL, false);
    struct dice dice = {5};
    static const size_t sizes[] = {0, 1, ASSET_CHUNK_BYTES, 3 * ASSET_CHUNK_BYTES + 7};
    for (unsigned i = 0; i < COUNT_OF(sizes); i++) {
        assert_succeeds(scratch, store(scratch, upload_of(ann, i, sizes[i])));
        for (int round = 0; round < 60; round++) {
            size_t first = dice_below(&dice, 9) * ASSET_CHUNK_BYTES / 2 + dice_below(&dice, 2);
            size_t last = round % 5 ? first + dice_below(&dice, 70000) : SIZE_MAX;
            const struct asset *part =
                asset_cache_load(grid_asset_cache(scratch->grid), scratch->db, numbered(i), first,
                                 last, &scratch->error);
            assert_non_null(part);
            assert_int_equal(part->whole_size, sizes[i]);
            assert_memory_equal(part->data, noise + i + part->offset, part->size);
            size_t end = last < sizes[i] ? last + 1 : sizes[i];
            assert_true(first >= end ||
                        (part->offset <= first && end <= part->offset + part->size));
            asset_cache_release((void *)part);
        }
    }
    struct asset start;
    assert_succeeds(scratch,
                    assets_load_part(scratch->db, numbered(3), 0, 599, &start, &scratch->error));
    assert_int_equal(start.size, ASSET_CHUNK_BYTES);
    free(start.data);
}

static bool is_cached(struct asset_cache *cache, unsigned number)
{
    const struct asset *asset = asset_cache_find(cache, numbered(number), 0, SIZE_MAX);
    asset_cache_release((void *)asset);
    return asset != NULL;
}

static void the_cache_drops_the_longest_unused_but_not_from_under_its_holder(void **state)
{
    struct scratch *scratch = *state;
    lludp_uuid ann = scratch_add_account(scratch, "Ann Tester", NULL, false);
    struct asset_cache *cache = asset_cache_create(MIB);
    const struct asset *held[7];
    for (unsigned i = 0; i < COUNT_OF(held); i++) {
        assert_succeeds(scratch, store(scratch, upload_of(ann, i, i < 6 ? 200000 : 400000)));
        held[i] = asset_cache_load(cache, scratch->db, numbered(i), 0, SIZE_MAX, &scratch->error);
        assert_true(is_cached(cache, 0));
    }
    assert_true(!is_cached(cache, 1) && is_cached(cache, 2) && is_cached(cache, 5));
    assert_false(is_cached(cache, 6));
    asset_cache_destroy(cache);
    for (unsigned i = 0; i < COUNT_OF(held); i++) {
        assert_memory_equal(held[i]->data, noise + i, held[i]->size);
        asset_cache_release((void *)held[i]);
    }
}

static void slow_readers_cannot_hold_more_than_a_multiple_of_the_cache(void **state)
{
    struct scratch *scratch = *state;
    lludp_uuid ann = scratch_add_account(scratch, "Ann Tester", NULL, false);
    assert_succeeds(scratch, store(scratch, upload_of(ann, 1, MIB)));
    struct asset_cache *cache = asset_cache_create(MIB);
    const struct asset *held[100];
    size_t count = 0;
    while (count < COUNT_OF(held) &&
           (held[count] =
                asset_cache_load(cache, scratch->db, numbered(1), 0, SIZE_MAX, &scratch->error)))
        count++;
    const size_t most = count;
    while (count > 0)
        asset_cache_release((void *)held[--count]);
    held[0] = asset_cache_load(cache, scratch->db, numbered(1), 0, SIZE_MAX, &scratch->error);
    const bool has_recovered = held[0] != NULL;
    asset_cache_release((void *)held[0]);
    asset_cache_destroy(cache);
    assert_int_equal(most, 16);
    assert_true(has_recovered);
}

static void reading_an_item_takes_more_rights_the_more_it_gives_away(void **state)
{
    (void)state;
    enum { EDIT = PERMISSION_COPY | PERMISSION_MODIFY };
    assert_true(asset_may_be_read(ASSET_TEXTURE, 0));
    assert_false(asset_may_be_read(ASSET_NOTECARD, PERMISSION_TRANSFER));
    assert_true(asset_may_be_read(ASSET_NOTECARD, PERMISSION_COPY));
    assert_false(asset_may_be_read(ASSET_SCRIPT, PERMISSION_COPY | PERMISSION_TRANSFER));
    assert_true(asset_may_be_read(ASSET_SCRIPT, EDIT));
    assert_false(asset_may_be_read(ASSET_OBJECT, EDIT));
    assert_true(asset_may_be_read(ASSET_OBJECT, EDIT | PERMISSION_TRANSFER));
}

int main(void)
{
    dice_fill(&(struct dice){1}, noise, sizeof noise);
    const struct CMUnitTest tests[] = {
        WORLD_TEST(an_upload_past_the_quota_leaves_nothing_and_touches_no_other_account),
        WORLD_TEST(an_unchecked_upload_is_checked),
        WORLD_TEST(old_bakes_make_way_unless_worn_and_none_counts_against_the_quota),
        WORLD_TEST(a_bake_that_is_uploaded_again_for_an_item_is_charged_and_stays),
        WORLD_TEST(spare_bakes_are_also_bounded_by_their_size),
        WORLD_TEST(any_span_is_read_as_its_chunks_and_no_more),
        WORLD_TEST(the_cache_drops_the_longest_unused_but_not_from_under_its_holder),
        WORLD_TEST(slow_readers_cannot_hold_more_than_a_multiple_of_the_cache),
        cmocka_unit_test(reading_an_item_takes_more_rights_the_more_it_gives_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
