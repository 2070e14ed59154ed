/* A long reply is sent from a mapping of its file, so the kernel can take its pages back. */
#include "viewer/llsd_spool.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

static const char OPENING[] = "<llsd>", CLOSING[] = "</llsd>";

static atomic_size_t all_files_bytes;

struct mapping {
    void *data;
    size_t size;
};

static bool fail_with_errno(struct error *error)
{
    return error_set(error, "cannot keep a long reply in /tmp: %s", strerror(errno));
}

static bool flush(struct llsd_spool *spool, struct error *error)
{
    const size_t size = spool->tail.size;
    spool->file_bytes += size;
    if (atomic_fetch_add(&all_files_bytes, size) + size > (size_t)SPOOL_MAX_FILES_MIB << 20)
        return error_set_kind(error, ERROR_BUSY, "too many long replies are under way; try again");
    if ((!spool->file && !(spool->file = tmpfile())) ||
        fwrite(spool->tail.data, 1, size, spool->file) != size || fflush(spool->file) != 0)
        return fail_with_errno(error);
    buffer_clear(&spool->tail);
    return true;
}

static void append(struct llsd_spool *spool, const char *text, size_t size)
{
    if (spool->has_failed)
        return;
    if (spool->tail.size == 0 && !spool->file)
        buffer_append_text(&spool->tail, OPENING);
    buffer_append(&spool->tail, text, size);
    if (spool->tail.failed)
        spool->has_failed = !error_no_memory(&spool->failure);
    else if (spool->tail.size > SPOOL_MEMORY_BYTES)
        spool->has_failed = !flush(spool, &spool->failure);
}

void spool_markup(struct llsd_spool *spool, const char *markup)
{
    append(spool, markup, strlen(markup));
}

void spool_value(struct llsd_spool *spool, lludp_llsd *value)
{
    char *document = NULL;
    size_t size;
    if (lludp_llsd_format(LLUDP_LLSD_AS_XML, value, &document, &size) == LLUDP_OK)
        append(spool, document + strlen(OPENING), size - strlen(OPENING) - strlen(CLOSING));
    else
        spool->has_failed = !error_no_memory(&spool->failure);
    free(document);
    lludp_llsd_free(value);
}

static void unmap(void *context)
{
    struct mapping *mapping = context;
    munmap(mapping->data, mapping->size);
    all_files_bytes -= mapping->size;
    free(mapping);
}

static bool reply_from_file(struct llsd_spool *spool, struct http_request *request,
                            struct error *error)
{
    if (!flush(spool, error))
        return false;
    const size_t size = spool->file_bytes;
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(spool->file), 0);
    if (data == MAP_FAILED)
        return fail_with_errno(error);
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping) {
        munmap(data, size);
        return error_no_memory(error);
    }
    *mapping = (struct mapping){data, size};
    spool->file_bytes = 0; /* the mapping answers for them now */
    const struct http_part whole = {
        .bytes = {data, size}, .whole_size = size, .release = unmap, .owner = mapping};
    http_reply_range(request, HTTP_TYPE_LLSD, &whole);
    return true;
}

bool spool_reply(struct llsd_spool *spool, struct http_request *request, struct error *error)
{
    spool_markup(spool, CLOSING);
    if (spool->has_failed) {
        *error = spool->failure;
        return false;
    }
    if (spool->file)
        return reply_from_file(spool, request, error);
    http_reply(request, HTTP_OK, HTTP_TYPE_LLSD, spool->tail.data, spool->tail.size);
    spool->tail = (struct buffer){0};
    return true;
}

void spool_free(struct llsd_spool *spool)
{
    buffer_free(&spool->tail);
    if (spool->file)
        fclose(spool->file);
    all_files_bytes -= spool->file_bytes;
}
