/* Archives saved by OpenSimulator. Each is imported, the data folder is reopened, and every prim is
 * held against its file, which is read here by plain searching and none of the importer's code. */
#include "server/archive/packing.h"

#include <archive.h>
#include <archive_entry.h>
#include <sodium.h>
#include <stdlib.h>

#include "content/content.h"
#include "grid/assets.h"

struct sample {
    const char *name;
    uint32_t size_m;
    size_t objects, prims, assets, parcels; /* in the file */
    size_t objects_outside;
};

static const struct sample SAMPLES[] = {
    {"samples/waterwars-rg01.oar", 256, 58, 825, 41, 2, 0},
    {"samples/waterwars-rg12.oar", 256, 243, 387, 34, 10, 0},
    {"samples/routing-hud.oar", 256, 1274, 1276, 32, 1, 94},
    {"samples/routing-shared.oar", 256, 9442, 9542, 27, 1, 1620},
    {"samples/faraway.oar", 256, 1198, 2473, 69, 1, 0},
    {"samples/terrain-512.oar", 512, 0, 0, 4, 1, 0},
    {"samples/blank.oar", 256, 0, 0, 0, 1, 0},
    {"samples/penrose.oar", 256, 1, 1, 10, 1, 0},
    {"samples/made-var-512.oar", 512, 705, 1460, 0, 1, 0},
    {"samples/made-mesh-cars.oar", 256, 108, 216, 14, 1, 0},
    {"samples/made-15k.oar", 256, 2652, 15000, 0, 0, 0},
};

/* What follows the first such tag. Moving on from it keeps to the order in which it is written. */
static const char *past(const char *text, const char *tag)
{
    const size_t length = strlen(tag);
    while (*text && (*text != '<' || text[1] != tag[1] || strncmp(text, tag, length) != 0))
        text++;
    assert_true(*text != '\0');
    return text + length;
}

static size_t value_length(const char *text)
{
    size_t length = 0;
    while (text[length] != '<')
        length++;
    return length;
}

static double number_past(const char **text, const char *tag)
{
    *text = past(*text, tag);
    char digits[32] = {0};
    assert_in_range(value_length(*text), 1, sizeof digits - 1);
    memcpy(digits, *text, value_length(*text));
    return strtod(digits, NULL);
}

static void check_vector(const char *text, const char *tag, lludp_vec3 vector)
{
    text = past(text, tag);
    assert_float_equal(number_past(&text, "<X>"), vector.x, 1e-5);
    assert_float_equal(number_past(&text, "<Y>"), vector.y, 1e-5);
    assert_float_equal(number_past(&text, "<Z>"), vector.z, 1e-5);
}

static void check_base64(const char *text, lludp_bytes bytes)
{
    char encoded[8192];
    sodium_bin2base64(encoded, sizeof encoded, bytes.data, bytes.size,
                      sodium_base64_VARIANT_ORIGINAL);
    assert_int_equal(value_length(text), strlen(encoded));
    assert_memory_equal(text, encoded, strlen(encoded));
}

static void check_shape(const char *text, const struct prim *prim)
{
    const lludp_shape *shape = &prim->shape;
    assert_int_equal(number_past(&text, "<ProfileCurve>"), shape->profile_curve);
    check_base64(past(text, "<TextureEntry>"), prim_bytes(prim, PRIM_TEXTURE_ENTRY));
    check_base64(past(text, "<ExtraParams>"), prim_bytes(prim, PRIM_EXTRA_PARAMS));
    assert_int_equal(number_past(&text, "<PathBegin>"), shape->path_begin);
    assert_int_equal(number_past(&text, "<PathCurve>"), shape->path_curve);
    assert_int_equal(number_past(&text, "<PathEnd>"), shape->path_end);
    assert_int_equal(number_past(&text, "<PathRevolutions>"), shape->path_revolutions);
    assert_int_equal(number_past(&text, "<PathScaleX>"), shape->path_scale_x);
    assert_int_equal(number_past(&text, "<PathScaleY>"), shape->path_scale_y);
    assert_true(number_past(&text, "<PathTwist>") == shape->path_twist);
    assert_int_equal(number_past(&text, "<ProfileBegin>"), shape->profile_begin);
    assert_int_equal(number_past(&text, "<ProfileEnd>"), shape->profile_end);
    assert_int_equal(number_past(&text, "<ProfileHollow>"), shape->profile_hollow);
}

/* `text` is just past the part's own id. */
static void check_prim(const char *text, const struct prim *prim)
{
    text = past(text, "<Name");
    const size_t length = *text == '>' ? value_length(++text) : 0;
    if (!memchr(text, '&', length)) {
        assert_int_equal(prim_bytes(prim, PRIM_NAME).size, length);
        assert_memory_equal(prim_text(prim, PRIM_NAME), text, length);
    }
    check_vector(text, prim_is_root(prim) ? "<GroupPosition>" : "<OffsetPosition>", prim->position);
    text = past(text, "<RotationOffset>");
    assert_float_equal(number_past(&text, "<X>"), prim->rotation.x, 1e-3);
    assert_float_equal(number_past(&text, "<W>"), prim->rotation.w, 1e-3);
    const size_t link_number = (size_t)number_past(&text, "<LinkNum>");
    assert_in_range(link_number, 0, prim->object->prim_count);
    assert_ptr_equal(prim->object->prims[link_number ? link_number - 1 : 0], prim);
    check_shape(text, prim);
    text = past(text, "</Shape>");
    check_vector(text, "<Scale>", prim->scale);
    assert_int_equal(number_past(&text, "<CreationDate>"), prim->created_unix_s);
    assert_int_equal(number_past(&text, "<OwnerMask>"), prim->permissions.owner);
    assert_int_equal(number_past(&text, "<NextOwnerMask>"), prim->permissions.next_owner);
}

/* How many of the file's prims the world has. */
static size_t check_object(const struct world *world, const char *text)
{
    size_t found_count = 0;
    for (; *text; text++) {
        if (*text != '<' || text[1] != 'U' ||
            (strncmp(text, "<UUID><UUID>", 12) != 0 && strncmp(text, "<UUID><Guid>", 12) != 0))
            continue;
        lludp_uuid id;
        assert_true(lludp_uuid_parse(text + 12, 36, &id));
        const struct prim *prim = world_find_prim_by_id(world, id);
        if (prim) {
            check_prim(text, prim);
            found_count++;
        }
    }
    return found_count;
}

static void check_asset(struct scratch *scratch, const char *file_name, lludp_bytes content)
{
    lludp_uuid id;
    struct asset asset;
    assert_true(lludp_uuid_parse(file_name, 36, &id));
    if (content_find(id))
        content = content_find(id)->bytes;
    assert_succeeds(scratch, assets_load(scratch->db, id, &asset, &scratch->error));
    assert_int_equal(asset.size, content.size);
    assert_memory_equal(asset.data, content.data, content.size);
    free(asset.data);
}

static void check_against_file(struct scratch *scratch, const struct world *world, const char *path)
{
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_format_tar(archive);
    assert_int_equal(archive_read_open_filename(archive, path, 1 << 16), ARCHIVE_OK);
    size_t found_count = 0;
    for (struct archive_entry *entry; archive_read_next_header(archive, &entry) == ARCHIVE_OK;) {
        const char *name = archive_entry_pathname(entry);
        const size_t size = (size_t)archive_entry_size(entry);
        char *content = calloc(size + 1, 1);
        assert_non_null(content);
        assert_int_equal(archive_read_data(archive, content, size), size);
        const char *text = content;
        if (size > 0 && strncmp(name, "objects/", 8) == 0)
            found_count += check_object(world, text);
        if (size > 0 && strncmp(name, "assets/", 7) == 0)
            check_asset(scratch, name + 7, (lludp_bytes){(const uint8_t *)content, size});
        if (size > 0 && strncmp(name, "terrains/", 9) == 0)
            assert_memory_equal(world->terrain.heights, content, size);
        if (size > 0 && strncmp(name, "settings/", 9) == 0)
            assert_int_equal(number_past(&text, "<AgentLimit>"), world->settings.agent_limit);
        free(content);
    }
    assert_int_equal(found_count, world->prim_count);
    archive_read_free(archive);
}

static void all_that_a_sample_holds_is_loaded_or_reported(void **state)
{
    const struct sample *sample = *state;
    const char *path = shared_file_or_skip(sample->name);
    void *fixture;
    assert_int_equal(scratch_setup_world(&fixture), 0);
    struct scratch *scratch = fixture;

    const struct outcome outcome = import_path(scratch, path, REPLACING);
    const struct import_report *report = &outcome.report;
    assert_succeeds(scratch, outcome.succeeded);
    assert_int_equal(report->remarks[SKIPPED_OUTSIDE].count, sample->objects_outside);
    assert_int_equal(report->objects + sample->objects_outside, sample->objects);
    assert_int_equal(report->prims + report->prims_outside, sample->prims);
    assert_int_equal(report->assets, sample->assets);
    assert_int_equal(report->parcels + report->remarks[SKIPPED_PARCEL].count, sample->parcels);
    assert_int_equal(report->remarks[CHANGED_VALUES].count, 0);
    assert_true(report->has_terrain && report->has_settings);

    struct world *world = stored_load(scratch);
    assert_int_equal(world->size_m, sample->size_m);
    assert_int_equal(world->object_count, report->objects);
    assert_int_equal(world->prim_count, report->prims);
    assert_int_equal(world->land.parcel_count, report->parcels + (report->uncovered_m2 > 0));
    check_against_file(scratch, world, path);
    world_destroy(world);
    scratch_teardown(&fixture);
}

static void inventory_archives_and_those_of_several_regions_are_refused(void **state)
{
    struct scratch *scratch = *state;
    const char *path = shared_file_or_skip("samples/made-multi-2x1.oar");
    assert_fails(scratch, import_path(scratch, path, REPLACING).succeeded, ERROR_FAILED,
                 "several regions");
    path = shared_file_or_skip("samples/diva-clothing.iar");
    assert_fails(scratch, import_path(scratch, path, REPLACING).succeeded, ERROR_FAILED, "(IAR)");
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(SAMPLES) + 1] = {
        WORLD_TEST(inventory_archives_and_those_of_several_regions_are_refused)};
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++)
        tests[i + 1] =
            (struct CMUnitTest){.name = SAMPLES[i].name,
                                .test_func = all_that_a_sample_holds_is_loaded_or_reported,
                                .initial_state = (void *)&SAMPLES[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
