/* Inventory archives: the samples, generated ones, and the two commands. */
#include <dirent.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "archive/iar.h"
#include "archive/oar_layout.h"
#include "archive/tar_reader.h"
#include "base/random.h"
#include "content/content.h"
#include "grid/former_ids.h"
#include "server/archive/packing.h"
#include "server/cli/program.h"

#define ID(digit) "0000000" #digit "-0000-4000-8000-000000000000"
#define ITEM(name, id, type, asset_id, more)                                                       \
    "<?xml version=\"1.0\" encoding=\"utf-16\"?><InventoryItem><Name>" name "</Name><ID>" id       \
    "</ID><AssetType>" #type "</AssetType><AssetID>" asset_id "</AssetID>" more "</InventoryItem>"
#define BOX "inventory/Box__" ID(f) "/"

/* An owner with nothing but the system folders. */
static lludp_uuid add_owner(struct scratch *scratch)
{
    const lludp_uuid id = random_uuid();
    assert_true(inventory_create_skeleton(scratch->db, id, &scratch->error));
    return id;
}

static struct scratch_path write_archive(struct scratch *scratch, const struct packed_file *files)
{
    struct buffer packed = pack_oar(files);
    const struct scratch_path path = scratch_write(scratch, "in.iar", packed.data, packed.size);
    buffer_free(&packed);
    return path;
}

static struct iar_counts load(struct scratch *scratch, lludp_uuid owner_id, const char *path)
{
    struct iar_counts counts;
    struct import_report report = {0};
    assert_succeeds(scratch,
                    iar_import(scratch->db, owner_id, path, &counts, &report, &scratch->error));
    import_report_free(&report);
    return counts;
}

static lludp_uuid root_of(struct scratch *scratch, lludp_uuid owner_id)
{
    lludp_uuid id;
    assert_true(
        inventory_find_system_folder(scratch->db, owner_id, FOLDER_ROOT, &id, &scratch->error));
    return id;
}

static struct iar_counts save(struct scratch *scratch, lludp_uuid owner_id, const char *path)
{
    struct iar_counts counts;
    assert_succeeds(scratch, iar_export(scratch->db, owner_id, root_of(scratch, owner_id), path,
                                        &counts, &scratch->error));
    return counts;
}

static void assert_counts(struct iar_counts counts, size_t folders, size_t items, size_t assets)
{
    assert_int_equal(counts.folders, folders);
    assert_int_equal(counts.items, items);
    assert_int_equal(counts.assets, assets);
}

/* Every folder and item, a line each with its path, in order and with no id that an import renews.
 * A link shows its target's name. The caller frees it. */
static char *describe(struct scratch *scratch, lludp_uuid owner_id)
{
    if (scratch_uses_postgres())
        assert_succeeds(scratch,
                        db_run(scratch->db,
                               "CREATE OR REPLACE FUNCTION hex(id uuid) RETURNS text"
                               " LANGUAGE sql AS 'SELECT upper(encode(uuid_send(id), ''hex''))'",
                               DB_NO_ARGUMENTS, &scratch->error));
    struct db_rows *rows = db_query(
        scratch->db,
        "WITH RECURSIVE tree (id, type, path) AS ("
        " SELECT id, type, substr(name, 1, 0) FROM inventory_folders"
        " WHERE owner_id = $1 AND parent_id IS NULL"
        " UNION ALL SELECT f.id, f.type, path || f.name || '/' FROM tree JOIN inventory_folders f"
        " ON f.owner_id = $1 AND f.parent_id = tree.id)"
        " SELECT path || ' ' || type FROM tree UNION ALL"
        " SELECT path || name || ' (' || description || ') ' || coalesce("
        "  (SELECT '-> ' || t.name FROM inventory_items t WHERE t.owner_id = $1"
        "  AND t.id = i.asset_id), (SELECT '-> ' || path FROM tree WHERE id = i.asset_id),"
        "  hex(asset_id)) || ' ' || asset_type || ' ' || inventory_type || ' ' || flags || ' ' ||"
        "  created_at || ' ' || hex(creator_id) || ' ' || hex(last_owner_id) || ' ' ||"
        "  hex(group_id) || ' ' || base_mask || ' ' || owner_mask || ' ' || group_mask || ' ' ||"
        "  everyone_mask || ' ' || next_owner_mask || ' ' || sale_type || ' ' || sale_price"
        " FROM tree JOIN inventory_items i ON owner_id = $1 AND folder_id = tree.id ORDER BY 1",
        DB_ARGUMENTS(db_uuid(owner_id)), &scratch->error);
    struct buffer text = {0};
    while (db_next(rows)) {
        buffer_append_text(&text, db_column_text(rows, 0));
        buffer_append_text(&text, "\n");
    }
    assert_succeeds(scratch, db_finish(rows, &scratch->error));
    buffer_append(&text, "", 1);
    return (char *)text.data;
}

static void assert_same_inventory(struct scratch *scratch, lludp_uuid one_id, lludp_uuid other_id)
{
    char *one = describe(scratch, one_id), *other = describe(scratch, other_id);
    assert_string_equal(one, other);
    free(one);
    free(other);
}

/* Mixes each asset's name and bytes into a sum that does not depend on their order. Built-in assets
 * are left out: they keep their own bytes, and are saved even if the archive lacked them. */
static bool sum_asset(struct tar_reader *reader, const struct tar_entry *entry, void *context,
                      struct error *error)
{
    const struct oar_entry asset = oar_entry_of(entry->name);
    if (asset.kind != OAR_ASSET || content_find(asset.asset_id))
        return true;
    struct buffer content = {0};
    assert_true(tar_read_entry(reader, entry, &content, error));
    buffer_append_text(&content, entry->name);
    uint64_t hash[2];
    crypto_generichash((uint8_t *)hash, sizeof hash, content.data, content.size, NULL, 0);
    *(uint64_t *)context += hash[0];
    buffer_free(&content);
    return true;
}

static uint64_t sum_assets(struct scratch *scratch, const char *path)
{
    uint64_t sum = 0;
    assert_true(tar_read(path, sum_asset, &sum, &scratch->error));
    return sum;
}

static void check_round_trip(struct scratch *scratch, const char *path, size_t folders,
                             size_t items, size_t assets)
{
    const lludp_uuid first = add_owner(scratch), second = add_owner(scratch);
    const struct scratch_path saved = scratch_path(scratch, "out.iar");
    assert_counts(load(scratch, first, path), folders, items, assets);
    const struct iar_counts counts = save(scratch, first, saved.text);
    assert_counts(counts, folders, items, counts.assets);
    assert_int_equal(sum_assets(scratch, saved.text), sum_assets(scratch, path));
    assert_counts(load(scratch, second, saved.text), folders, items, counts.assets);
    assert_same_inventory(scratch, first, second);
}

static void the_birds_survive_a_round_trip(void **state)
{
    check_round_trip(*state, shared_file_or_skip("samples/birds.iar"), 1, 2, 16);
}

static void the_cars_survive_a_round_trip(void **state)
{
    check_round_trip(*state, shared_file_or_skip("samples/cars.iar"), 13, 112, 125);
}

static void the_clothes_survive_a_round_trip(void **state)
{
    check_round_trip(*state, shared_file_or_skip("samples/diva-clothing.iar"), 5, 38, 72);
}

static void fields_names_and_links_survive_a_round_trip(void **state)
{
    struct scratch *scratch = *state;
    const struct scratch_path path = write_archive(
        scratch,
        FILES(TEXT_FILE(BOX "a.xml", ITEM("Link", ID(1), 24, ID(2), "")),
              TEXT_FILE(BOX "b.xml", ITEM("To box", ID(3), 25, ID(f), "")),
              TEXT_FILE(
                  BOX "A&#47;B &amp; é__x__" ID(e) "/c.xml",
                  ITEM("&lt;é&gt;", ID(2), 7, ID(a),
                       "<Description>two\nlines</Description><InvType>7</InvType>"
                       "<CreatorUUID>" ID(
                           9) "</CreatorUUID><CreationDate>99</CreationDate>"
                              "<SaleType>2</SaleType><SalePrice>10</SalePrice><Flags>256</Flags>"
                              "<BasePermissions>17</BasePermissions>"
                              "<CurrentPermissions>18</CurrentPermissions>"
                              "<EveryOnePermissions>19</EveryOnePermissions>"
                              "<NextPermissions>20</NextPermissions><Unknown/>")),
              TEXT_FILE("assets/" ID(a) "_notecard.txt", "words"), CONTROL_FILE));
    check_round_trip(scratch, path.text, 2, 3, 1);

    const lludp_uuid owner_id = add_owner(scratch);
    load(scratch, owner_id, path.text);
    char *text = describe(scratch, owner_id);
    assert_holds(text, "Box/Link () -> <é> 24 ");
    assert_holds(text, "Box/To box () -> Box/ 25 ");
    assert_holds(text, "Box/A/B & é__x/<é> (two lines) 0000000A000040008000000000000000 7 7 256 99 "
                       "00000009000040008000000000000000 ");
    assert_holds(text, " 17 18 0 19 20 2 10\n");
    free(text);
}

static void odd_folder_names_are_mended_and_empty_folders_kept(void **state)
{
    struct scratch *scratch = *state;
    struct buffer name = {0};
    buffer_append_text(&name, "inventory/Caf\xE9\t!/");
    for (int i = 0; i < INVENTORY_MAX_NAME_BYTES; i++)
        buffer_append_text(&name, "€");
    buffer_append(&name, "/a.xml", sizeof "/a.xml");
    const struct packed_file unreadable = {(const char *)name.data, "<", 0};
    const struct scratch_path path = write_archive(scratch, FILES(CONTROL_FILE, unreadable));
    buffer_free(&name);
    check_round_trip(scratch, path.text, 2, 0, 0);

    const lludp_uuid owner_id = add_owner(scratch);
    load(scratch, owner_id, path.text);
    char *text = describe(scratch, owner_id);
    assert_holds(text, "\nCaf? !/€€");
    assert_holds(text, "€€/ -1\n");
    free(text);
}

static void an_export_follows_references_and_takes_nothing_else(void **state)
{
    struct scratch *scratch = *state;
    const struct scratch_path path = write_archive(
        scratch,
        FILES(CONTROL_FILE, TEXT_FILE(BOX "a.xml", ITEM("Car", ID(1), 6, ID(1), "")),
              /* The faces name texture 2, and the extra parameters mesh 3. */
              TEXT_FILE(
                  "assets/" ID(1) "_object.xml",
                  "<TextureEntry>AAAAAgAAQACAAAAAAAAAAAAAAAAAAAAAgD8AAACAPwAAAAAAAAAAAAAAAAAAAA==</"
                  "TextureEntry><ExtraParams>ATAAEQAAAAAAAAMAAEAAgAAAAAAAAAAF</"
                  "ExtraParams><AssetID><UUID>" ID(4) "</UUID></AssetID>"),
              TEXT_FILE("assets/" ID(2) "_texture.jp2", "pixels " ID(9)),
              TEXT_FILE("assets/" ID(3) "_mesh.llmesh", "triangles"),
              /* The shadow of 5. */
              TEXT_FILE("assets/" ID(4) "_notecard.txt",
                        "\t\tshadow_id\t3c115e54-04f4-123c-1fa6-98aff1034730\n" ID(1)),
              TEXT_FILE("assets/" ID(5) "_gesture.txt", "sound\n" ID(6) "\n"),
              TEXT_FILE("assets/" ID(6) "_sound.ogg", "noise"),
              TEXT_FILE("assets/" ID(9) "_texture.jp2", "unused")));
    const lludp_uuid owner_id = add_owner(scratch);
    assert_counts(load(scratch, owner_id, path.text), 1, 1, 7);
    assert_counts(save(scratch, owner_id, scratch_path(scratch, "out.iar").text), 1, 1, 6);
}

static void the_owner_that_an_archive_names_is_noted_as_a_former_id(void **state)
{
    struct scratch *scratch = *state;
    const struct scratch_path path = write_archive(
        scratch, FILES(CONTROL_FILE, TEXT_FILE(BOX "a.xml", ITEM("Car", ID(1), 6, ID(1),
                                                                 "<Owner>" ID(7) "</Owner>"))));
    const lludp_uuid owner_id = add_owner(scratch);
    load(scratch, owner_id, path.text);
    bool is_former = false;
    assert_true(former_ids_hold(scratch->db, owner_id, id_of(ID(7)), &is_former, &scratch->error));
    assert_true(is_former);
}

static void system_folders_merge_and_what_was_worn_becomes_an_outfit(void **state)
{
    struct scratch *scratch = *state;
    const struct scratch_path path = write_archive(
        scratch,
        FILES(CONTROL_FILE,
              TEXT_FILE("inventory/My Inventory__" ID(a) "/Clothing__" ID(b) "/a.xml",
                        ITEM("Shirt", ID(1), 5, ID(9), "")),
              TEXT_FILE("inventory/Current Outfit__" ID(c) "/b.xml",
                        ITEM("Worn", ID(2), 24, ID(1), "")),
              TEXT_FILE("inventory/Plain/Clothing/c.xml", ITEM("Same id", ID(1), 5, ID(9), ""))));
    const lludp_uuid owner_id = add_owner(scratch);
    const struct iar_counts counts = load(scratch, owner_id, path.text);
    assert_counts(counts, 3, 3, 0);
    assert_int_equal(counts.missing_assets, 2);
    char *text = describe(scratch, owner_id);
    assert_holds(text, "\nClothing/ 5\nClothing/Shirt ");
    assert_holds(text,
                 "\nMy Outfits/Imported outfit/ 47\nMy Outfits/Imported outfit/Worn () -> Shirt");
    assert_holds(text, "\nPlain/Clothing/ -1\nPlain/Clothing/Same id ");
    free(text);
}

static void assert_refused(struct scratch *scratch, const char *path, const char *words)
{
    const lludp_uuid owner_id = add_owner(scratch);
    struct iar_counts counts;
    struct import_report report = {0};
    assert_false(iar_import(scratch->db, owner_id, path, &counts, &report, &scratch->error));
    import_report_free(&report);
    assert_holds(scratch->error.text, words);
    assert_same_inventory(scratch, owner_id, add_owner(scratch));
    enum asset_type type;
    assert_false(assets_find_type(scratch->db, id_of(ID(a)), &type, &scratch->error));
}

static void a_faulty_archive_changes_nothing(void **state)
{
    struct scratch *scratch = *state;
    const struct packed_file item = TEXT_FILE(BOX "a.xml", ITEM("a", ID(1), 7, ID(a), ""));
    const struct packed_file asset = TEXT_FILE("assets/" ID(a) "_notecard.txt", "words");
    const struct packed_file future = TEXT_FILE("archive.xml", "<archive major_version=\"2\"/>");
    const struct packed_file object = TEXT_FILE("objects/a.xml", OBJECT("a", ""));
    const struct packed_file entities =
        TEXT_FILE(BOX "b.xml", "<!DOCTYPE a [<!ENTITY b 'c'>]><a/>");
    assert_refused(scratch, write_archive(scratch, FILES(item, asset)).text, "no archive.xml");
    assert_refused(scratch, write_archive(scratch, FILES(item, asset, future)).text,
                   "versions 0.1");
    assert_refused(scratch, write_archive(scratch, FILES(CONTROL_FILE, asset, object)).text,
                   "(OAR)");
    assert_refused(scratch, write_archive(scratch, FILES(CONTROL_FILE, asset, item, entities)).text,
                   "DOCTYPE");
    assert_refused(scratch, scratch_write(scratch, "text.iar", "hello", 5).text, "not an archive");

    struct buffer whole = pack_oar(FILES(CONTROL_FILE, asset, item));
    assert_refused(scratch, scratch_write(scratch, "cut.iar", whole.data, whole.size - 4).text,
                   "cut short");
    buffer_free(&whole);

    struct buffer name = {0};
    buffer_append_text(&name, "inventory/");
    for (int depth = 0; depth < INVENTORY_MAX_DEPTH; depth++)
        buffer_append_text(&name, "deep/");
    buffer_append(&name, "a.xml", sizeof "a.xml");
    const struct packed_file deep = {(const char *)name.data, item.content, 0};
    assert_refused(scratch, write_archive(scratch, FILES(CONTROL_FILE, item, deep)).text,
                   "100 deep");
    buffer_free(&name);
}

static size_t count_files(const struct scratch *scratch)
{
    size_t count = 0;
    DIR *folder = opendir(scratch->folder.text);
    assert_non_null(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void the_commands_count_what_they_load_skip_and_save(void **state)
{
    struct scratch *scratch = *state;
    const lludp_uuid bob = scratch_add_account(scratch, "Bob Lee", NULL, false);
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    write_archive(scratch,
                  FILES(CONTROL_FILE, TEXT_FILE("notes.txt", "x"),
                        TEXT_FILE(BOX "a.xml", ITEM("a", ID(1), 7, ID(a),
                                                    "<CreatorUUID>ospa:n=Bob Lee</CreatorUUID>")),
                        TEXT_FILE(BOX "b.xml", ITEM("Broken", ID(2), 24, ID(9), "")),
                        TEXT_FILE(BOX "c.xml", ITEM("c", ID(3), 7, "nonsense", "")),
                        TEXT_FILE("assets/" ID(a) "_notecard.txt", "words")));
    const struct program_run run = SKERRY(scratch, "", "inventory", "import", "ann lee", "in.iar");
    assert_run(run, 0, "Loaded 1 folder, 1 item, 1 asset.\nSkipped 2 items:\n");
    assert_holds(run.out, "c.xml: AssetID is \"nonsense\"");
    assert_holds(run.out, "\"Broken\": what it links to is not in the archive");
    assert_holds(run.out, "Skipped 1 other entry");
    int64_t count;
    assert_true(db_query_integer(
        scratch->db, "SELECT count(*) FROM inventory_items WHERE owner_id = $1 AND creator_id = $2",
        DB_ARGUMENTS(db_uuid(ann), db_uuid(bob)), &count, &scratch->error));
    assert_int_equal(count, 1);

    assert_run(SKERRY(scratch, "", "inventory", "export", "Ann Lee", "out.iar", "--folder", "Box"),
               0, "Saved 1 folder, 1 item, 1 asset.");
    assert_run(SKERRY(scratch, "", "inventory", "export", "Ann Lee", "out.iar", "--folder", "Bag"),
               1, "no folder Bag");
    assert_run(SKERRY(scratch, "", "inventory", "import", "No One", "in.iar"), 1,
               "no account No One");
    assert_run(SKERRY(scratch, "", "inventory", "export", "Ann Lee", "nowhere/out.iar"), 1,
               "No such file");
}

static void a_failed_export_leaves_the_old_file_and_no_other(void **state)
{
    enum { NOISE_BYTES = 1 << 20 };
    struct scratch *scratch = *state;
    const lludp_uuid ann = scratch_add_account(scratch, "Ann Lee", NULL, false);
    static uint8_t noise[NOISE_BYTES];
    dice_fill(&(struct dice){1}, noise, sizeof noise);
    const struct packed_file asset = {"assets/" ID(a) "_texture.jp2", noise, sizeof noise};
    const struct packed_file item = TEXT_FILE(BOX "a.xml", ITEM("a", ID(1), 0, ID(a), ""));
    const struct scratch_path path = write_archive(scratch, FILES(CONTROL_FILE, item, asset));
    load(scratch, ann, path.text);
    const size_t file_count = count_files(scratch);
    const uint64_t sum = sum_assets(scratch, path.text);

    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){NOISE_BYTES / 2, limit.rlim_max}), 0);
    const struct program_run run = SKERRY(scratch, "", "inventory", "export", "Ann Lee", "in.iar");
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_run(run, 1, "cannot export to in.iar: File too large");
    assert_int_equal(count_files(scratch), file_count);
    assert_int_equal(sum_assets(scratch, path.text), sum);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(the_birds_survive_a_round_trip),
        WORLD_TEST(the_cars_survive_a_round_trip),
        WORLD_TEST(the_clothes_survive_a_round_trip),
        WORLD_TEST(fields_names_and_links_survive_a_round_trip),
        WORLD_TEST(odd_folder_names_are_mended_and_empty_folders_kept),
        WORLD_TEST(the_owner_that_an_archive_names_is_noted_as_a_former_id),
        WORLD_TEST(an_export_follows_references_and_takes_nothing_else),
        WORLD_TEST(system_folders_merge_and_what_was_worn_becomes_an_outfit),
        WORLD_TEST(a_faulty_archive_changes_nothing),
        WORLD_TEST(the_commands_count_what_they_load_skip_and_save),
        WORLD_TEST(a_failed_export_leaves_the_old_file_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
