/* Makes archives and imports them into a scratch world. */
#include "server/archive/packing.h"

#include <archive.h>
#include <archive_entry.h>

static la_ssize_t collect(struct archive *archive, void *out, const void *data, size_t size)
{
    (void)archive;
    buffer_append(out, data, size);
    return (la_ssize_t)size;
}

static struct buffer pack(const struct packed_file *files, int filter)
{
    struct buffer out = {0};
    struct archive *archive = archive_write_new();
    assert_int_equal(archive_write_add_filter(archive, filter), ARCHIVE_OK);
    assert_int_equal(archive_write_set_format_gnutar(archive), ARCHIVE_OK);
    assert_int_equal(archive_write_set_bytes_in_last_block(archive, 1), ARCHIVE_OK);
    assert_int_equal(archive_write_open(archive, &out, NULL, collect, NULL), ARCHIVE_OK);
    for (; files->name; files++) {
        const size_t size = files->size ? files->size : strlen(files->content);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, files->name);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)size);
        assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
        assert_int_equal(archive_write_data(archive, files->content, size), size);
        archive_entry_free(entry);
    }
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
    return out;
}

struct buffer pack_tar(const struct packed_file *files)
{
    return pack(files, ARCHIVE_FILTER_NONE);
}

struct buffer pack_oar(const struct packed_file *files)
{
    return pack(files, ARCHIVE_FILTER_GZIP);
}

struct outcome import_path(struct scratch *scratch, const char *path, enum import_mode mode)
{
    struct outcome outcome = {0};
    struct oar_survey survey;
    if (!oar_survey(path, (struct oar_progress){0}, &survey, &scratch->error))
        return outcome;
    struct region_hold hold;
    const struct region_record region = stored_hold(scratch, &hold);
    const struct oar_import import = {.path = path,
                                      .survey = &survey,
                                      .region = &region,
                                      .hold = &hold,
                                      .merges = mode == MERGING};
    outcome.succeeded = oar_import(scratch->db, &import, &outcome.report, &scratch->error);
    regions_release(&hold);
    FILE *words = fmemopen(outcome.words, sizeof outcome.words - 1, "w");
    assert_non_null(words);
    import_report_print(&outcome.report, words);
    fclose(words);
    import_report_free(&outcome.report);
    return outcome;
}

struct outcome import_bytes(struct scratch *scratch, lludp_bytes file)
{
    return import_path(scratch, scratch_write(scratch, "a.oar", file.data, file.size).text,
                       REPLACING);
}

struct outcome import_files(struct scratch *scratch, const struct packed_file *files,
                            enum import_mode mode)
{
    struct buffer oar = pack_oar(files);
    const struct outcome outcome =
        import_path(scratch, scratch_write(scratch, "a.oar", oar.data, oar.size).text, mode);
    buffer_free(&oar);
    assert_succeeds(scratch, outcome.succeeded);
    return outcome;
}

bool text_holds(const char *text, const char *words)
{
    if (strstr(text, words))
        return true;
    print_error("no \"%s\" in: %s\n", words, text);
    return false;
}

lludp_uuid id_of(const char *text)
{
    lludp_uuid id = {{0}};
    assert_true(lludp_uuid_parse(text, strlen(text), &id));
    return id;
}

const char *kept_xml(struct scratch *scratch, lludp_uuid kept_id)
{
    static char text[1 << 14];
    struct db_rows *rows = db_query(scratch->db, "SELECT xml FROM kept_xml WHERE id = $1",
                                    DB_ARGUMENTS(db_uuid(kept_id)), &scratch->error);
    assert_true(db_next(rows));
    const lludp_bytes xml = db_column_blob(rows, 0);
    snprintf(text, sizeof text, "%.*s", (int)xml.size, (const char *)xml.data);
    assert_true(db_finish(rows, &scratch->error));
    return text;
}
