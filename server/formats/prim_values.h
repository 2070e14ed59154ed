/* The values of a prim whose XML form is not simply their own. */
#pragma once

#include "formats/binding.h"
#include "world/prim.h"

enum { PROFILE_BITS = 0x0F, HOLE_BITS = 0xF0 };

/* Names or one number. If any flag is not among the names, the element is kept as well. */
binding_reader bind_prim_flags;
binding_writer write_prim_flags;

/* The half `argument` of the profile curve, by name. Without a known name the number stands. */
binding_reader bind_profile_half;
binding_writer write_profile_half;

/* The member is a prim, and `argument` one of its fields. */
binding_reader bind_prim_text, bind_prim_bytes;
binding_writer write_prim_text, write_prim_bytes;

/* A shape's Sculpt..., Flexi... and Light... elements repeat its extra parameters. The parameters
 * are kept with them, and they are written only while the prim still has those. The member is a
 * prim. */
binding_reader bind_extra_params;
binding_writer write_shape;

/* The member is the creator's id. What was kept stands, since a creator never changes. */
binding_writer write_creator;
/* Tells `reading.meet_creator` what the part or item `node` says. */
void reading_note_creator(struct reading *reading, const struct xml_node *node, lludp_uuid id);

/* The member is a prim. The text is a document of its own, around LLSD. */
binding_reader bind_prim_media;
binding_writer write_prim_media;

/* Notes a value that the prim has refused as mended. False after any other failure. */
bool reading_leave_out(struct reading *reading, const struct error *error);

/* Sets the field unless the value is empty or has to be left out. */
bool set_or_mend(struct reading *reading, struct prim *prim, enum prim_field field,
                 lludp_bytes value, struct error *error);
