/* Debt is capped, so whoever is refused can go on within a second. */
#include "region/effort.h"

#include <sys/param.h>

#include "base/clock.h"

enum { NS_PER_MS = 1000 * 1000, PRIM_NS = 1000 * NS_PER_MS / EFFORT_PRIMS_PER_S };

static const uint64_t BURST_NS = (uint64_t)EFFORT_BURST_PRIMS * PRIM_NS;

bool effort_remains(const struct effort *effort, struct error *error)
{
    return effort->rested_at_ns < clock_now_ms() * NS_PER_MS + BURST_NS ||
           error_set_kind(error, ERROR_BUSY, "that is too many prims at once; try again");
}

static void spend_ns(struct effort *effort, uint64_t cost_ns)
{
    const uint64_t now_ns = clock_now_ms() * NS_PER_MS;
    effort->rested_at_ns = MIN(MAX(effort->rested_at_ns, now_ns) + cost_ns, now_ns + 2 * BURST_NS);
}

void effort_spend(struct effort *effort, size_t prim_count)
{
    spend_ns(effort, (uint64_t)prim_count * PRIM_NS);
}

void effort_spend_on(struct effort *effort, const struct object *object, enum effort_kind kind)
{
    const uint64_t parts =
        object->prim_count + (kind == EFFORT_CHANGING ? 0 : object_item_count(object));
    spend_ns(effort, parts * PRIM_NS / (kind == EFFORT_LOOKING ? EFFORT_LOOKS_PER_PRIM : 1));
}
