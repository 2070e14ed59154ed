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

/* The member is a prim. The text is a document of its own, around LLSD. */
binding_reader bind_prim_media;
binding_writer write_prim_media;

/* Notes a value that the prim has refused as mended. False after any other failure. */
bool reading_leave_out(struct reading *reading, const struct error *error);

/* Sets the field unless the value is empty or has to be left out. */
bool set_or_mend(struct reading *reading, struct prim *prim, enum prim_field field,
                 lludp_bytes value, struct error *error);
