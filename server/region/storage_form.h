/* The stored form of objects, parcels, settings and terrain.
 *
 * Encoders replace what `out` held, and fail it without memory. Decoders check the form only: the
 * world checks the values as they enter it. Owners are not here: they have columns. */
#pragma once

#include "base/buffer.h"
#include "world/world.h"

void stored_object_encode(struct buffer *out, const struct object *object);
/* `object` is as object_create() gave it. */
bool stored_object_decode(lludp_bytes stored, struct object *object, struct error *error);

void stored_parcel_encode(struct buffer *out, const struct parcel *parcel);
/* `parcel` is as parcel_create() gave it. */
bool stored_parcel_decode(lludp_bytes stored, struct parcel *parcel, struct error *error);

void stored_settings_encode(struct buffer *out, const struct settings *settings);
bool stored_settings_decode(lludp_bytes stored, struct settings *settings, struct error *error);

void stored_patch_encode(struct buffer *out, const struct patch_heights *heights);
bool stored_patch_decode(lludp_bytes stored, struct patch_heights *heights, struct error *error);
