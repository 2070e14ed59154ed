/* Stored appearances, and the cache of bakes. */
#include <math.h>

#include "base/random.h"
#include "content/content.h"
#include "grid/appearances.h"
#include "grid/uploads.h"
#include "server/scratch.h"

enum { HEAD = 8, SKIRT = 19 };

static const lludp_uuid NONE = {{0}};

#define assert_same_id(a, b)                                                                       \
    assert_string_equal(lludp_uuid_format(a).text, lludp_uuid_format(b).text)

struct wearer {
    struct scratch *scratch;
    lludp_uuid id;
    struct appearance_outcome outcome;
};

static struct wearer add_wearer(void **state, const char *name)
{
    return (struct wearer){.scratch = *state, .id = scratch_add_account(*state, name, NULL, false)};
}

static lludp_uuid upload_bake(const struct wearer *wearer)
{
    const lludp_uuid id = random_uuid();
    const struct upload upload = {.account_id = wearer->id,
                                  .asset_id = id,
                                  .type = ASSET_TEXTURE,
                                  .content = {id.bytes, sizeof id},
                                  .is_checked = true};
    struct scratch *scratch = wearer->scratch;
    assert_succeeds(scratch, uploads_store_bake(scratch->db, &upload, &scratch->error));
    return id;
}

static bool upload_spares(struct db *db, void *wearer, struct error *error)
{
    (void)db, (void)error;
    for (int i = 0; i < UPLOADS_SPARE_BAKES; i++)
        upload_bake(wearer);
    return true;
}

static void push_out_old_bakes(struct wearer *wearer)
{
    struct scratch *scratch = wearer->scratch;
    assert_succeeds(scratch, db_transaction(scratch->db, upload_spares, wearer, &scratch->error));
}

static void change(struct wearer *wearer, const struct appearance_change *wish)
{
    struct scratch *scratch = wearer->scratch;
    assert_succeeds(scratch, appearances_change(scratch->db, wearer->id, wish, &wearer->outcome,
                                                &scratch->error));
}

static void wear(struct wearer *wearer, uint8_t slot, lludp_uuid texture_id, lludp_uuid cache_id)
{
    struct appearance_change wish = {.has_textures = true};
    wish.texture_ids[slot] = texture_id;
    wish.cache_ids[slot] = cache_id;
    change(wearer, &wish);
}

static struct appearance load(const struct wearer *wearer)
{
    struct appearance appearance;
    struct scratch *scratch = wearer->scratch;
    assert_succeeds(scratch,
                    appearances_load(scratch->db, wearer->id, &appearance, &scratch->error));
    return appearance;
}

static lludp_uuid shown_in(const struct wearer *wearer, size_t slot)
{
    const struct appearance appearance = load(wearer);
    const lludp_bytes bytes = {appearance.texture_entry, appearance.texture_entry_size};
    lludp_texture_entry entry;
    assert_int_equal(lludp_texture_entry_parse(bytes, &entry), LLUDP_OK);
    return entry.faces[slot].texture_id;
}

static lludp_uuid cached(const struct wearer *wearer, uint8_t slot, lludp_uuid cache_id)
{
    lludp_uuid id;
    struct scratch *scratch = wearer->scratch;
    assert_succeeds(scratch, appearances_find_bake(scratch->db, wearer->id, slot, cache_id, &id,
                                                   &scratch->error));
    return id;
}

static void new_account_has_the_default_look(void **state)
{
    const struct wearer ann = add_wearer(state, "Ann Tester");
    const struct appearance appearance = load(&ann);
    assert_int_equal(appearance.parameter_count, CONTENT_PARAMETER_COUNT);
    assert_memory_equal(appearance.parameters, CONTENT_DEFAULT_LOOK.parameters,
                        CONTENT_PARAMETER_COUNT);
    for (size_t i = 0; i < CONTENT_BAKE_COUNT; i++)
        assert_same_id(shown_in(&ann, CONTENT_DEFAULT_LOOK.bakes[i].slot),
                       CONTENT_DEFAULT_LOOK.bakes[i].asset_id);
    assert_same_id(shown_in(&ann, SKIRT), CONTENT_UNSET_TEXTURE);
}

static void every_bake_is_shown_but_no_other_texture(void **state)
{
    struct wearer ann = add_wearer(state, "Ann Tester");
    struct appearance_change wish = {.has_textures = true};
    for (size_t slot = 0; slot < LLUDP_FACES_MAX; slot++)
        wish.texture_ids[slot] = upload_bake(&ann);
    change(&ann, &wish);
    for (size_t slot = 0; slot < LLUDP_FACES_MAX; slot++) {
        const bool is_bake = (slot >= 8 && slot <= 11) || slot == 19 || slot == 20 || slot >= 40;
        assert_same_id(shown_in(&ann, slot),
                       is_bake ? wish.texture_ids[slot] : CONTENT_UNSET_TEXTURE);
    }
    wear(&ann, SKIRT, CONTENT_UNSET_TEXTURE, NONE);
    assert_same_id(shown_in(&ann, SKIRT), CONTENT_UNSET_TEXTURE);
}

static void senseless_values_leave_what_was_there(void **state)
{
    struct wearer ann = add_wearer(state, "Ann Tester");
    const lludp_uuid head = upload_bake(&ann);
    wear(&ann, HEAD, head, NONE);
    change(&ann, &(struct appearance_change){
                     .height_m = 2, .parameter_count = 253, .parameters = {[0] = 7, [251] = 1}});
    const struct appearance before = load(&ann);
    assert_int_equal(before.parameters[0], 7);
    assert_int_equal(before.parameters[251], 0);

    change(&ann, &(struct appearance_change){.height_m = NAN, .parameter_count = 1});
    change(&ann, &(struct appearance_change){.height_m = -1});
    wear(&ann, HEAD, CONTENT_DEFAULT_DAY, NONE); /* an asset, but no texture */
    assert_int_equal(ann.outcome.missing_count, 1);
    assert_same_id(ann.outcome.missing_ids[0], CONTENT_DEFAULT_DAY);
    assert_true(appearance_equal(&before, &ann.outcome.appearance));
    assert_same_id(shown_in(&ann, HEAD), head);
}

static void bake_in_use_outlasts_expiry_and_an_expired_one_is_no_hit(void **state)
{
    struct wearer ann = add_wearer(state, "Ann Tester"), bob = add_wearer(state, "Bob Tester");
    const lludp_uuid old = upload_bake(&ann), old_hash = random_uuid();
    const lludp_uuid worn = upload_bake(&ann), worn_hash = random_uuid();
    wear(&ann, HEAD, old, old_hash);
    wear(&bob, HEAD, old, old_hash);
    wear(&ann, HEAD, worn, worn_hash);
    assert_same_id(cached(&ann, HEAD, old_hash), old);
    assert_same_id(cached(&ann, SKIRT, old_hash), NONE);
    assert_same_id(cached(&bob, HEAD, old_hash), NONE);

    push_out_old_bakes(&ann);
    assert_same_id(cached(&ann, HEAD, old_hash), NONE);
    assert_same_id(cached(&ann, HEAD, worn_hash), worn);
    assert_same_id(shown_in(&ann, HEAD), worn);
    assert_same_id(shown_in(&bob, HEAD), CONTENT_DEFAULT_LOOK.bakes[0].asset_id);
}

static void hash_names_the_newest_bake_until_it_is_forgotten(void **state)
{
    struct wearer ann = add_wearer(state, "Ann Tester");
    const lludp_uuid hash = random_uuid(), rebaked = upload_bake(&ann);
    wear(&ann, HEAD, upload_bake(&ann), hash);
    wear(&ann, HEAD, rebaked, hash);
    for (int i = 0; i < APPEARANCE_CACHED_OUTFITS; i++) {
        assert_same_id(cached(&ann, HEAD, hash), rebaked);
        wear(&ann, HEAD, rebaked, random_uuid());
    }
    assert_same_id(cached(&ann, HEAD, hash), NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(new_account_has_the_default_look),
        WORLD_TEST(every_bake_is_shown_but_no_other_texture),
        WORLD_TEST(senseless_values_leave_what_was_there),
        WORLD_TEST(bake_in_use_outlasts_expiry_and_an_expired_one_is_no_hit),
        WORLD_TEST(hash_names_the_newest_bake_until_it_is_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
