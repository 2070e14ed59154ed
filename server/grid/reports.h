/* Abuse reports, kept for the operator. */
#pragma once

#include "base/buffer.h"
#include "db/db.h"

enum {
    REPORTS_MAX = 10000,
    REPORTS_PER_HOUR = 5,   /* from one account */
    REPORT_LINE_SIZE = 256, /* longer text is cut */
    REPORT_DETAILS_SIZE = 4096,
    REPORT_MAX_SCREENSHOT_BYTES = 2 << 20,
    REPORTS_MAX_SCREENSHOT_BYTES = 512 << 20, /* of all of them */
};

/* Only the reporter, the region and the time are the server's word; the rest is the reporter's. */
struct report {
    int64_t number, unix_s;
    lludp_uuid reporter_id, abuser_id, object_id, region_id;
    const char *reporter_name, *abuser_name, *region_name;
    lludp_vec3 position;
    uint8_t category; /* the viewer's number */
    const char *summary, *details, *viewer;
    size_t screenshot_size;
};

/* Fills in `number`, and looks up the names of both people. Past a limit it is ERROR_REFUSED. */
bool reports_file(struct db *db, struct report *report, struct error *error);

/* Once, to a report of that account's. The image is JPEG 2000. */
bool reports_attach_screenshot(struct db *db, int64_t number, lludp_uuid reporter_id,
                               lludp_bytes image, struct error *error);

/* The newest `limit` reports up to that number, oldest first. A report lasts until `visit` returns.
 */
bool reports_list(struct db *db, int64_t last_number, int64_t limit,
                  void (*visit)(const struct report *report, void *context), void *context,
                  struct error *error);

bool reports_count(struct db *db, int64_t *count, struct error *error);

/* These fail with ERROR_NOT_FOUND when there is no such thing. */
bool reports_load_screenshot(struct db *db, int64_t number, struct buffer *image,
                             struct error *error);
bool reports_remove(struct db *db, int64_t number, struct error *error);
