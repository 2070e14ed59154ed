/* Tables that say which element of an archive's XML goes into which member of a struct.
 *
 * An element that no row names is kept, as XML. A missing or empty one leaves the member's default.
 * A value that cannot be read is ERROR_REFUSED. */
#pragma once

#include "formats/xml_tree.h"

/* What lasts from one file to the next. All zeros but for the callback is a new one. */
struct reading {
    /* Stores XML that was not interpreted, and gives the id by which it can be found. */
    lludp_uuid (*keep)(lludp_bytes xml, void *context);
    void *context;
    /* Hears what a file says of a creator, as "HOME;First Last". It may be NULL. */
    void (*meet_creator)(lludp_uuid id, const char *description, void *context);

    /* Values that had to be cut or left out. The caller clears the count. */
    size_t mended_count;
    struct error first_mended;

    struct buffer kept, decoded, converted;
};

void reading_free(struct reading *reading);
void reading_note_mended(struct reading *reading, const struct error *what);

struct binding;

/* One element on its way into one member. */
struct bound {
    struct reading *reading;
    const struct binding *binding;
    const struct xml_node *node;
    void *member;
    const struct xml_node *parent; /* may be NULL */
};

typedef bool binding_reader(const struct bound *bound, struct error *error);

struct written;

/* Appends the element, or nothing if it has nothing to say. See writing.h. */
typedef void binding_writer(const struct written *written);

/* A table ends with a row of zeros. With no reader, the element is worked out afresh on export, and
 * so is neither read nor kept. */
struct binding {
    const char *name;
    binding_reader *read;
    size_t offset, size;
    uint32_t argument;
    bool is_signed_byte;
    const struct binding *children;
    binding_writer *write; /* optional; see writing.h */
};

#define MEMBER_OF(owner, member)                                                                   \
    .offset = offsetof(owner, member), .size = sizeof((owner *)0)->member,                         \
    .is_signed_byte = _Generic(((owner *)0)->member, int8_t                                        \
                               : true, default                                                     \
                               : false)

/* NULL if no row has that name. */
const struct binding *bindings_find(const struct binding *table, const char *name);

/* Reads the children of `node` into `target`, and keeps the rest under `*kept_id`. */
bool bindings_read(struct reading *reading, const struct xml_node *node,
                   const struct binding *table, void *target, lludp_uuid *kept_id,
                   struct error *error);

binding_reader bind_group;       /* its children, by the table `children`, into the same struct */
binding_reader bind_id;          /* bare, or in a child UUID or Guid */
binding_reader bind_integer;     /* of the member's size, written as signed or unsigned */
binding_reader bind_float;       /* with a decimal point or comma */
binding_reader bind_floats;      /* children X, Y, Z and, if the member has room, W */
binding_reader bind_vector_text; /* "<1, 2, 3>" */
binding_reader bind_bool;
binding_reader bind_flag;          /* sets or clears the bits `argument` of a uint32_t */
binding_reader bind_inverted_flag; /* clears or sets them */
binding_reader bind_text;          /* into an owned char *, cut to `argument` bytes */
binding_reader bind_kept;          /* only keeps it, for its row's writer */
binding_reader bind_base64;        /* into a struct buffer */

/* For readers of other kinds. */

/* Fills the error for an element that should have been `expected`, and returns false. */
bool bound_is_not(const struct bound *bound, const char *expected, struct error *error);
/* The element's text, cut to whole characters within `max_bytes`. A cut is noted as mended. */
lludp_bytes bound_text(const struct bound *bound, size_t max_bytes);
/* White space around the number is allowed. */
bool text_to_integer(const char *text, int64_t low, int64_t high, int64_t *value);
