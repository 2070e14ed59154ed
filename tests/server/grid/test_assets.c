/* Storing and loading assets. */
#include <stdlib.h>

#include "base/random.h"
#include "grid/assets.h"
#include "server/scratch.h"

static lludp_bytes bytes_of(const char *text)
{
    return (lludp_bytes){(const uint8_t *)text, strlen(text)};
}

static enum asset_outcome store(struct scratch *scratch, lludp_uuid id, enum asset_type type,
                                lludp_bytes content)
{
    enum asset_outcome outcome;
    assert_succeeds(scratch,
                    assets_store(scratch->db, id, type, content, &outcome, &scratch->error));
    return outcome;
}

static void assert_asset(struct scratch *scratch, lludp_uuid id, enum asset_type type,
                         lludp_bytes content)
{
    struct asset asset;
    assert_succeeds(scratch, assets_load(scratch->db, id, &asset, &scratch->error));
    assert_int_equal(asset.type, type);
    assert_int_equal(asset.size, content.size);
    assert_non_null(asset.data);
    assert_memory_equal(asset.data, content.data, content.size);
    free(asset.data);
}

static int64_t count_contents(struct scratch *scratch)
{
    int64_t count;
    assert_succeeds(scratch, db_query_integer(scratch->db, "SELECT count(*) FROM asset_contents",
                                              DB_NO_ARGUMENTS, &count, &scratch->error));
    return count;
}

static void assets_of_any_size_survive_reopening(void **state)
{
    struct scratch *scratch = *state;
    static uint8_t content[1 << 20];
    dice_fill(&(struct dice){1}, content, sizeof content);
    const size_t sizes[] = {0, 1, 4096, sizeof content};
    lludp_uuid ids[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        ids[i] = random_uuid();
        store(scratch, ids[i], ASSET_MESH, (lludp_bytes){content, sizes[i]});
    }
    scratch_reopen(scratch);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_asset(scratch, ids[i], ASSET_MESH, (lludp_bytes){content, sizes[i]});
}

static void equal_content_is_stored_once(void **state)
{
    struct scratch *scratch = *state;
    const int64_t before = count_contents(scratch);
    const lludp_uuid note = random_uuid(), script = random_uuid();
    assert_int_equal(store(scratch, note, ASSET_NOTECARD, bytes_of("same")), ASSET_STORED);
    assert_int_equal(store(scratch, script, ASSET_SCRIPT, bytes_of("same")), ASSET_STORED);
    assert_int_equal(count_contents(scratch), before + 1);
    assert_asset(scratch, note, ASSET_NOTECARD, bytes_of("same"));
    assert_asset(scratch, script, ASSET_SCRIPT, bytes_of("same"));
}

static void an_asset_is_never_replaced(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid id = random_uuid();
    store(scratch, id, ASSET_NOTECARD, bytes_of("first"));
    const int64_t before = count_contents(scratch);
    assert_int_equal(store(scratch, id, ASSET_NOTECARD, bytes_of("first")), ASSET_ALREADY_STORED);
    assert_int_equal(store(scratch, id, ASSET_NOTECARD, bytes_of("second")), ASSET_ID_TAKEN);
    assert_int_equal(store(scratch, id, ASSET_TEXTURE, bytes_of("first")), ASSET_ID_TAKEN);
    assert_asset(scratch, id, ASSET_NOTECARD, bytes_of("first"));
    assert_int_equal(count_contents(scratch), before);
}

static bool store_among_refusals(struct db *db, void *context, struct error *error)
{
    const lludp_uuid *id = context;
    enum asset_outcome outcome;
    uint8_t *huge = calloc(ASSET_MAX_BYTES + 1, 1);
    assert_non_null(huge);
    assert_false(assets_store(db, *id, ASSET_MESH, (lludp_bytes){huge, ASSET_MAX_BYTES + 1},
                              &outcome, error));
    free(huge);
    assert_non_null(strstr(error->text, "the limit is 32 MiB"));
    assert_false(assets_store(db, (lludp_uuid){{0}}, ASSET_MESH, bytes_of("x"), &outcome, error));
    assert_int_equal(error->kind, ERROR_REFUSED);
    return assets_store(db, *id, ASSET_SOUND, bytes_of("small"), &outcome, error);
}

static void a_refused_asset_does_not_spoil_its_transaction(void **state)
{
    struct scratch *scratch = *state;
    lludp_uuid id = random_uuid();
    assert_succeeds(scratch,
                    db_transaction(scratch->db, store_among_refusals, &id, &scratch->error));
    assert_asset(scratch, id, ASSET_SOUND, bytes_of("small"));
}

static void an_unknown_asset_is_not_found(void **state)
{
    struct scratch *scratch = *state;
    struct asset asset;
    assert_fails(scratch, assets_load(scratch->db, random_uuid(), &asset, &scratch->error),
                 ERROR_NOT_FOUND, "there is no asset");
    assert_null(asset.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(assets_of_any_size_survive_reopening),
        WORLD_TEST(equal_content_is_stored_once),
        WORLD_TEST(an_asset_is_never_replaced),
        WORLD_TEST(a_refused_asset_does_not_spoil_its_transaction),
        WORLD_TEST(an_unknown_asset_is_not_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
