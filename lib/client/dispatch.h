/* Where a checked message goes: the static table, then the client's own handlers, then a warning.
 */
#pragma once

#include "client/region.h"

enum { PARKED_BYTES_MAX = 256 * 1024, CLIENT_HANDLERS_MAX = 64 };

/* Fills in the library's own rows of the table. */
void built_in_install(lludp_region *region);

/* Decodes into the region's space, which lasts until the next call. False if it is malformed. */
bool dispatch_decode(lludp_region *region, struct incoming *incoming);

/* Whether the message must wait behind a job, and a copy of it to wait; NULL if there is no room.
 */
bool dispatch_must_wait(const lludp_client *client, const struct incoming *incoming);
struct parked_message *dispatch_copy(const lludp_client *client, const struct incoming *incoming);
void dispatch_park(lludp_client *client, struct parked_message *message);

void dispatch_now(lludp_client *client, const struct incoming *incoming);

/* Dispatches what has been waiting, until another job or the client's rate holds it up. */
void dispatch_parked(lludp_client *client);
void dispatch_free(lludp_client *client);

/* Gives a struct to the host's handler for that message. False if it has none. */
bool dispatch_to_host(lludp_client *client, const struct message_type *type, const void *message);

/* The same, but trying the client's own handlers too; and that with a warning if all fails. */
bool dispatch_to_any_handler(lludp_client *client, const struct incoming *incoming);
void dispatch_past_built_in(lludp_client *client, const struct incoming *incoming);

enum verdict methods_on_message(lludp_client *client, const struct incoming *incoming);

/* Offers the executor the jobs that it refused, or runs them if there is none. */
void jobs_retry(lludp_region *region);

/* Leaves the jobs that a closing client has not started for jobs_retry() to finish. */
void jobs_abandon(lludp_client *client);

/* Runs one of the client's async handlers as a job. */
lludp_status jobs_run_handler(lludp_client *client, const lludp_handler *handler,
                              const lludp_received *received);
