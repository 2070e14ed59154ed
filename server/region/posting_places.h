/* Where a pick or a classified is, in any region. It blocks. */
#pragma once

#include "grid/postings.h"

/* Sets the posting's region, parcel and position from a viewer's global position, and gives that
 * region's rating. */
bool posting_places_find(struct db *db, lludp_vec3d global, struct posting *posting,
                         enum rating_choice *rating, struct error *error);
