/* Searching the parcels of every region, as they were last saved. The functions block.
 *
 * A parcel is listed if it is set to show in search and its region does not block that. It has its
 * region's rating, or Moderate if it is marked so and that is higher. */
#pragma once

#include "grid/search.h"

enum land_order {
    LAND_BY_NAME,
    LAND_BY_DWELL,
    LAND_BY_PRICE,
    LAND_BY_PRICE_PER_M2,
    LAND_BY_AREA,
};

enum { LAND_ANY_CATEGORY = -1 };

/* All zeros, but for the category, is every listed parcel from Z to A. */
struct land_filter {
    enum land_order order;
    bool is_ascending;
    int8_t category;
    lludp_uuid region_id; /* null for any */
    bool needs_picture;
    bool needs_sale;   /* to anyone */
    int32_t max_price; /* if so */
    int32_t min_area_m2;
};

bool land_search(struct db *db, const struct search *search, const struct land_filter *filter,
                 struct search_page *page, struct error *error);
