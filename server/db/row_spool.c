/* A row is its size in bytes, then for each field its size, its bytes and a NUL. */
#include "db/row_spool.h"

#include <errno.h>

enum { MAX_BYTES_IN_MEMORY = 1 << 20 };

static bool file_failed(struct error *error)
{
    return error_set(error, "cannot keep rows in a temporary file: %s; check the space in /tmp",
                     strerror(errno));
}

static bool put(struct row_spool *spool, const void *data, size_t size)
{
    if (size == 0)
        return true;
    if (spool->file)
        return fwrite(data, size, 1, spool->file) == 1;
    buffer_append(&spool->memory, data, size);
    return !spool->memory.failed;
}

bool row_spool_add(struct row_spool *spool, const lludp_bytes *fields, size_t count,
                   struct error *error)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += sizeof fields[i].size + fields[i].size + 1;
    if (!spool->file && spool->memory.size + size > MAX_BYTES_IN_MEMORY) {
        spool->file = tmpfile();
        if (!spool->file)
            return file_failed(error);
    }
    bool is_kept = put(spool, &size, sizeof size);
    for (size_t i = 0; is_kept && i < count; i++)
        is_kept = put(spool, &fields[i].size, sizeof fields[i].size) &&
                  put(spool, fields[i].data, fields[i].size) && put(spool, "", 1);
    return is_kept || (spool->file ? file_failed(error) : error_no_memory(error));
}

/* Replaces what is in memory by the file's next row. */
static bool load_row(struct row_spool *spool, struct error *error)
{
    if (!spool->is_reading_file && fseek(spool->file, 0, SEEK_SET) != 0)
        return file_failed(error);
    spool->is_reading_file = true;
    size_t size;
    if (fread(&size, sizeof size, 1, spool->file) != 1)
        return file_failed(error);
    buffer_clear(&spool->memory);
    spool->taken_bytes = 0;
    uint8_t *row = buffer_extend(&spool->memory, size);
    if (!row)
        return error_no_memory(error);
    return fread(row, size, 1, spool->file) == 1 || file_failed(error);
}

bool row_spool_take(struct row_spool *spool, lludp_bytes *fields, size_t count, struct error *error)
{
    if (spool->taken_bytes < spool->memory.size)
        spool->taken_bytes += sizeof(size_t);
    else if (!load_row(spool, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *start = spool->memory.data + spool->taken_bytes;
        memcpy(&fields[i].size, start, sizeof fields[i].size);
        fields[i].data = start + sizeof fields[i].size;
        spool->taken_bytes += sizeof fields[i].size + fields[i].size + 1;
    }
    return true;
}

void row_spool_free(struct row_spool *spool)
{
    buffer_free(&spool->memory);
    if (spool->file)
        fclose(spool->file);
    *spool = (struct row_spool){0};
}
