/* Storing and loading a region's world. */
#include "server/region/stored.h"

#include "base/random.h"
#include "grid/estate.h"
#include "region/convoy_rows.h"
#include "region/storage_form.h"
#include "server/world/building.h"

/* Destroys the world. */
static bool replace(struct scratch *scratch, struct world *world)
{
    struct region_hold hold;
    stored_hold(scratch, &hold);
    const bool is_replaced = storage_replace(scratch->db, &hold, world, &scratch->error);
    regions_release(&hold);
    world_destroy(world);
    return is_replaced;
}

static void store_boxes(struct scratch *scratch, size_t prim_count)
{
    struct world *world = stored_load(scratch);
    add_boxes(world, prim_count);
    assert_succeeds(scratch, replace(scratch, world));
}

static void a_region_starts_as_an_island_and_stays_the_same(void **state)
{
    struct world *first = stored_load(*state), *second = stored_load(*state);
    assert_true(lludp_uuid_equal(first->cache_id, second->cache_id));
    assert_true(terrain_height_at(&second->terrain, 0, 0) < second->settings.water_height_m);
    assert_memory_equal(first->terrain.heights, second->terrain.heights, sizeof(float[256][256]));
    assert_int_equal(second->land.parcel_count, 1);
    assert_true(lludp_uuid_equal(first->land.parcels[0]->id, second->land.parcels[0]->id));
    assert_string_equal(second->land.parcels[0]->name, "Welcome");
    world_destroy(first);
    world_destroy(second);
}

static void prims_keep_their_numbers_and_ids_drawn_before_a_crash_never_return(void **state)
{
    struct scratch *scratch = *state;
    store_boxes(scratch, 3);
    struct world *before = stored_load(scratch);
    struct region_hold hold;
    stored_hold(scratch, &hold);
    struct id_counters last = {0}, limits;
    for (int i = 0; i < WORLD_CRC_RANGE + 1; i++) {
        last = (struct id_counters){world_draw_local_id(before), world_draw_crc(before)};
        assert_true(last.local_id != 0 && last.crc != 0);
        if (world_needs_id_limits(before, &limits)) {
            assert_true(storage_save_id_limits(scratch->db, &hold, limits, &scratch->error));
            before->id_limits = limits;
        }
    }
    regions_release(&hold);

    struct world *after = stored_load(scratch);
    assert_true(lludp_uuid_equal(before->cache_id, after->cache_id));
    assert_true(world_draw_local_id(after) > last.local_id);
    assert_true(world_draw_crc(after) > last.crc);
    for (size_t i = 0; i < 3; i++) {
        const struct prim *old = before->objects[0]->prims[i];
        assert_ptr_equal(world_find_prim(after, old->local_id), after->objects[0]->prims[i]);
        assert_int_equal(after->objects[0]->prims[i]->crc, old->crc);
    }
    world_destroy(before);
    world_destroy(after);
}

static void worn_out_counters_start_again_under_a_new_cache_id(void **state)
{
    struct world *world = stored_load(*state);
    const lludp_uuid cache_id = world->cache_id;
    add_boxes(world, 2);
    world->next_ids.crc = UINT32_MAX - 5;
    assert_true(replace(*state, world));
    world = stored_load(*state);
    assert_false(lludp_uuid_equal(world->cache_id, cache_id));
    assert_int_equal(world_draw_crc(world), 3);
    assert_ptr_equal(world_find_prim(world, 2), world->objects[0]->prims[1]);
    world_destroy(world);
}

static void what_has_no_owner_passes_to_the_first_admin_for_good(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid builder_id = scratch_add_account(scratch, "Bea Builder", NULL, false);
    struct world *world = stored_load(scratch);
    add_boxes(world, 1);
    add_boxes(world, 1)->owner_id = builder_id;
    assert_true(replace(scratch, world));
    const lludp_uuid admin_id = scratch_add_account(scratch, "Ada Admin", NULL, true);
    world_destroy(stored_load(scratch));

    assert_true(db_run(scratch->db, "UPDATE estates SET owner_id = $1",
                       DB_ARGUMENTS(db_uuid(builder_id)), &scratch->error));
    world = stored_load(scratch);
    assert_true(lludp_uuid_equal(world->objects[0]->owner_id, admin_id));
    assert_true(lludp_uuid_equal(world->objects[1]->owner_id, builder_id));
    assert_true(lludp_uuid_equal(world->land.parcels[0]->owner_id, admin_id));
    world_destroy(world);
}

static void a_former_holder_can_write_nothing(void **state)
{
    struct scratch *scratch = *state;
    struct region_hold former;
    stored_hold(scratch, &former);
    regions_release(&former);
    struct world *world = stored_load(scratch);
    add_boxes(world, 1);
    assert_false(storage_replace(scratch->db, &former, world, &scratch->error));
    assert_int_equal(scratch->error.kind, ERROR_REFUSED);
    assert_false(storage_save_id_limits(scratch->db, &former, world->id_limits, &scratch->error));
    world_destroy(world);
    world = stored_load(scratch);
    assert_int_equal(world->object_count, 0);
    world_destroy(world);
}

static void a_region_cannot_grow_over_its_neighbour(void **state)
{
    struct scratch *scratch = *state;
    store_boxes(scratch, 1);
    struct region_record east;
    assert_true(regions_find_default(scratch->db, &east, &scratch->error));
    east.id = random_uuid();
    east.grid_x++;
    strcpy(east.name, "East");
    assert_succeeds(scratch, regions_create(scratch->db, &east, &scratch->error));
    assert_fails(scratch, replace(scratch, world_create(512, &scratch->error)), ERROR_REFUSED,
                 "would overlap East");
    struct world *world = stored_load(scratch);
    assert_int_equal(world->size_m, 256);
    assert_int_equal(world->object_count, 1);

    bool is_elsewhere;
    const lludp_uuid prim_id = object_root(world->objects[0])->id;
    assert_true(
        storage_prim_is_elsewhere(scratch->db, east.id, prim_id, &is_elsewhere, &scratch->error));
    assert_true(is_elsewhere);
    world_destroy(world);
}

static void a_damaged_or_newer_record_stops_the_load_and_is_named(void **state)
{
    struct scratch *scratch = *state;
    store_boxes(scratch, 1);
    static const char SET_RECORD[] = "UPDATE objects SET record = $1";
    assert_true(
        db_run(scratch->db, SET_RECORD, DB_ARGUMENTS(db_blob("\1\0\1\2\4", 5)), &scratch->error));
    assert_fails(scratch, stored_try_load(scratch), ERROR_FAILED, "the region Welcome: object ");
    assert_true(db_run(scratch->db, SET_RECORD, DB_ARGUMENTS(db_blob("\2", 1)), &scratch->error));
    assert_fails(scratch, stored_try_load(scratch), ERROR_FAILED, "newer version");
}

/* Written out from the description of the form, so that a change to it cannot go unnoticed. */
static const char OBJECT_IN_FORM_1[] = "\x01"
                                       "\x01\x10\0the group's id.."
                                       "\0"
                                       "\x01"
                                       "\x01\x10\0the prim's id..."
                                       "\x02\x04\0\x04\x03\x02\x01"
                                       "\x04\x0C\0\0\0\x80\x3F\0\0\0\x40\0\0\x40\x40"
                                       "\x0C\x08\0\x01\0\0\0\x01\0\0\0"
                                       "\x12\x01\0\x09"
                                       "\x28\x02\0\x50\xC3"
                                       "\x80\x04\0Lamp"
                                       "\0"
                                       "\x02"
                                       "\x03\x01\0\x07"
                                       "\x05\x04\0Note"
                                       "\0";

static void the_first_form_is_read_and_written_to_the_byte(void **state)
{
    struct scratch *scratch = *state;
    const lludp_bytes stored = {(const uint8_t *)OBJECT_IN_FORM_1, sizeof OBJECT_IN_FORM_1 - 1};
    struct object *object = object_create(&scratch->error);
    assert_succeeds(scratch, stored_object_decode(stored, object, &scratch->error));
    const struct prim *prim = object_root(object);
    assert_memory_equal(object->group_id.bytes, "the group's id..", 16);
    assert_int_equal(prim->local_id, 0x01020304);
    assert_true(prim->position.x == 1 && prim->position.y == 2 && prim->position.z == 3);
    assert_int_equal(prim->created_unix_s, 0x100000001);
    assert_int_equal(prim->pcode, LLUDP_PCODE_PRIM);
    assert_int_equal(prim->shape.profile_hollow, 50000);
    assert_string_equal(prim_text(prim, PRIM_NAME), "Lamp");
    assert_int_equal(prim->items[0].asset_type, 7);
    assert_string_equal(prim->items[0].name, "Note");
    assert_string_equal(prim->items[0].description, "");

    struct buffer written = {0};
    stored_object_encode(&written, object);
    assert_int_equal(written.size, stored.size);
    assert_memory_equal(written.data, stored.data, stored.size);
    buffer_free(&written);
    object_destroy(object);
}

static void a_record_cut_inside_an_entry_is_never_taken_for_whole(void **state)
{
    struct scratch *scratch = *state;
    size_t whole_count = 0;
    for (size_t size = 0; size < sizeof OBJECT_IN_FORM_1; size++) {
        struct object *object = object_create(&scratch->error);
        whole_count += stored_object_decode((lludp_bytes){(const uint8_t *)OBJECT_IN_FORM_1, size},
                                            object, &scratch->error);
        object_destroy(object);
    }
    /* Only at the ends of its three records. */
    assert_int_equal(whole_count, 3);
}

struct border {
    struct scratch *scratch;
    struct region_record east;
    struct world *world; /* of the default region, with one object */
    lludp_uuid convoy_id;
};

static void offer(struct border *border)
{
    struct scratch *scratch = border->scratch;
    const struct object_offer offer = {border->world->objects[0], {.life_ms = 7}};
    struct region_hold hold;
    stored_hold(scratch, &hold);
    border->convoy_id = random_uuid();
    assert_succeeds(
        scratch, convoy_rows_offer(scratch->db, &hold, border->convoy_id, &offer, &scratch->error));
    regions_release(&hold);
}

static bool take(const struct border *border, lludp_uuid convoy_id)
{
    struct scratch *scratch = border->scratch;
    struct region_hold hold;
    bool is_taken;
    assert_true(regions_hold(scratch->grid, &border->east, "a test", &hold, &scratch->error));
    assert_succeeds(scratch,
                    convoy_rows_take(scratch->db, &hold, convoy_id, border->world->objects[0],
                                     &is_taken, &scratch->error));
    regions_release(&hold);
    return is_taken;
}

static struct border open_border(struct scratch *scratch)
{
    store_boxes(scratch, 2);
    struct border border = {scratch,
                            {.name = "East",
                             .estate_id = ESTATE_FIRST_ID,
                             .grid_x = 1001,
                             .grid_y = 1000,
                             .size_m = 256},
                            stored_load(scratch),
                            {{0}}};
    assert_succeeds(scratch, regions_create(scratch->db, &border.east, &scratch->error));
    offer(&border);
    return border;
}

static void an_offered_object_can_be_taken_again_by_the_same_target(void **state)
{
    struct border border = open_border(*state);
    struct object_offer read;
    size_t count;
    assert_true(convoy_rows_read(border.scratch->db, border.convoy_id, &read, 1, &count,
                                 &border.scratch->error));
    assert_true(count == 1 && read.object->prim_count == 2 && read.passage.life_ms == 7);
    object_destroy(read.object);
    assert_true(take(&border, border.convoy_id) && take(&border, border.convoy_id));
    world_destroy(border.world);
    struct world *left = stored_load(*state);
    assert_int_equal(left->object_count, 0);
    world_destroy(left);
}

static void a_start_after_the_loss_of_the_region_ends_no_offer(void **state)
{
    struct scratch *scratch = *state;
    struct border border = open_border(scratch);
    struct region_hold former;
    const struct region_record source = stored_hold(scratch, &former);
    regions_release(&former);
    former = (struct region_hold){.region_id = source.id, .epoch = 1};
    assert_null(storage_load(scratch->db, &source, &former, &scratch->error));
    assert_true(take(&border, border.convoy_id));
    world_destroy(border.world);
}

static void an_offer_ends_with_another_or_a_withdrawal_start_import_or_removal(void **state)
{
    struct scratch *scratch = *state;
    struct border border = open_border(scratch);
    const lludp_uuid first_id = border.convoy_id;
    offer(&border);
    assert_false(take(&border, first_id));
    assert_true(convoy_rows_withdraw(scratch->db, border.convoy_id, &scratch->error));
    assert_false(take(&border, border.convoy_id));

    offer(&border);
    struct world *restarted = stored_load(scratch);
    assert_false(take(&border, border.convoy_id));
    offer(&border);
    assert_succeeds(scratch, replace(scratch, restarted));
    assert_false(take(&border, border.convoy_id));

    offer(&border);
    struct region_hold hold;
    const struct region_record source = stored_hold(scratch, &hold);
    assert_succeeds(scratch, storage_erase(scratch->db, source.id, &scratch->error));
    regions_release(&hold);
    assert_false(take(&border, border.convoy_id));
    world_destroy(border.world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_region_starts_as_an_island_and_stays_the_same),
        WORLD_TEST(prims_keep_their_numbers_and_ids_drawn_before_a_crash_never_return),
        WORLD_TEST(worn_out_counters_start_again_under_a_new_cache_id),
        WORLD_TEST(what_has_no_owner_passes_to_the_first_admin_for_good),
        WORLD_TEST(a_former_holder_can_write_nothing),
        WORLD_TEST(a_region_cannot_grow_over_its_neighbour),
        WORLD_TEST(a_damaged_or_newer_record_stops_the_load_and_is_named),
        WORLD_TEST(an_offered_object_can_be_taken_again_by_the_same_target),
        WORLD_TEST(a_start_after_the_loss_of_the_region_ends_no_offer),
        WORLD_TEST(an_offer_ends_with_another_or_a_withdrawal_start_import_or_removal),
        FOLDER_TEST(the_first_form_is_read_and_written_to_the_byte),
        FOLDER_TEST(a_record_cut_inside_an_entry_is_never_taken_for_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
