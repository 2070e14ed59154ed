/* Writes a struct as XML by the table that reads it, together with what was kept when it was read.
 *
 * A row is written by its own writer if it has one, and otherwise by the counterpart of its reader.
 * Each reader of binding.h has one, except bind_base64. A row with neither is not written. */
#pragma once

#include "formats/binding.h"

/* Gives back what `reading.keep` was handed. */
struct kept_source {
    /* Appends it to `xml`. */
    bool (*load)(lludp_uuid kept_id, struct buffer *xml, void *context, struct error *error);
    void *context;
};

/* One document. The first failure sticks, and writing_finish() reports it. */
struct writing {
    struct buffer *out;
    const struct kept_source *kept; /* NULL if nothing was kept */
    struct error *error;
    bool is_about_land; /* settings and parcels have bare ids, and capitals in True and False */
    /* What `reading.meet_creator` would hear, or "". It lasts until the next call, and is NULL on
     * failure. The function may be NULL. */
    const char *(*describe_creator)(lludp_uuid id, void *context, struct error *error);
    void *context;

    bool has_failed;
    struct buffer scratch;
};

bool writing_finish(struct writing *writing);

/* Appends an element for each row, and then the kept ones. */
void bindings_write(struct writing *writing, const struct binding *table, const void *source,
                    lludp_uuid kept_id);

/* One member on its way into one element. */
struct written {
    struct writing *writing;
    const struct binding *binding;
    const void *member;
    const struct xml_node *kept; /* the kept element of that name, or NULL */
};

binding_writer write_id, write_float;
binding_writer write_unsigned;      /* a uint32_t that OpenSimulator would not read as negative */
binding_writer write_optional_text; /* a char *, unless it is NULL */
binding_writer write_digit;         /* a bool, as 1 or 0 */

/* Writes a group without those of its kept elements whose names `is_stale`, which may be NULL. */
void written_as_group(const struct written *written, bool (*is_stale)(const char *name));

/* For writers of other kinds. The first three append the element. */

void written_as_text(const struct written *written, const char *text);
void written_as_integer(const struct written *written, int64_t value);
void written_as_base64(const struct written *written, lludp_bytes bytes);
/* An empty buffer, to be used until the next call. Nobody need check it for failure. */
struct buffer *written_scratch(const struct written *written);
