/* One statement serves places and land for sale: conditions that do not apply are given values that
 * every parcel meets, and the order is a number times a sign, and then the name. */
#include "region/land_search.h"

#include "base/clock.h"
#include "world/land_use.h"

_Static_assert((int)MATURITY_MODERATE == RATING_MODERATE && (int)MATURITY_ADULT == RATING_ADULT,
               "a region's maturity is compared with ratings");
_Static_assert(LAND_BY_NAME == 0 && LAND_BY_DWELL == 1 && LAND_BY_PRICE == 2 &&
                   LAND_BY_PRICE_PER_M2 == 3 && LAND_BY_AREA == 4,
               "the statement has these numbers");

static void read_parcel(struct db_rows *rows, struct search_hit *hit)
{
    hit->parcel.is_for_sale = db_column_integer(rows, 2) & PARCEL_FOR_SALE;
    hit->parcel.price = (int32_t)db_column_integer(rows, 3);
    hit->parcel.area_m2 = (int32_t)db_column_integer(rows, 4);
    hit->parcel.dwell =
        (float)land_use_dwell(db_column_real(rows, 5), db_column_integer(rows, 6), clock_unix_s());
}

bool land_search(struct db *db, const struct search *search, const struct land_filter *filter,
                 struct search_page *page, struct error *error)
{
    /* clang-format off */
    const struct search_query query = {
        "SELECT p.id, p.name, p.flags, p.sale_price, p.area_m2, p.dwell, p.dwell_at"
        " FROM parcels p JOIN worlds w ON w.region_id = p.region_id"
        " WHERE (p.flags & $14) = $14 AND (w.flags & $15) = 0 AND "
        SEARCH_RATES("CASE WHEN w.maturity = 0 AND (p.flags & $16) <> 0 THEN 1 ELSE w.maturity END")
        " AND $17 IN (-1, p.category) AND $19 IN ($18, p.region_id)"
        " AND ($20 = 0 OR p.snapshot_id <> $18)"
        " AND ($21 = 0 OR (p.buyer_id = $18 AND p.sale_price <= $22)) AND p.area_m2 >= $23"
        " AND " SEARCH_MATCHES("p.search_key")
        " ORDER BY $25 * CASE $24 WHEN 1 THEN p.dwell_rank WHEN 2 THEN p.sale_price"
        " WHEN 3 THEN 1.0 * p.sale_price / p.area_m2 WHEN 4 THEN p.area_m2 ELSE 0 END,"
        " CASE WHEN $24 = 0 AND $25 < 0 THEN p.search_key ELSE '' END DESC,"
        " p.search_key, p.region_id, p.local_id" SEARCH_PAGE,
        DB_ARGUMENTS(db_integer(PARCEL_SHOW_DIRECTORY | (filter->needs_sale ? PARCEL_FOR_SALE : 0)),
                     db_integer(SETTING_BLOCK_PARCEL_SEARCH), db_integer(PARCEL_MATURE_PUBLISH),
                     db_integer(filter->category), db_uuid((lludp_uuid){{0}}),
                     db_uuid(filter->region_id), db_integer(filter->needs_picture),
                     db_integer(filter->needs_sale), db_integer(filter->max_price),
                     db_integer(filter->min_area_m2), db_integer(filter->order),
                     db_integer(filter->is_ascending ? 1 : -1)),
        read_parcel};
    /* clang-format on */
    return search_run(db, search, &query, page, error);
}
