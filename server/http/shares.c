/* Ranks make finding the greediest address cheap, since a flood has it asked for every connection.
 */
#include "http/shares.h"

#include <search.h>
#include <stdlib.h>

static const size_t MAX_BYTES[SHARE_KIND_COUNT] = {
    [SHARE_BODIES] = 128 << 20,
    [SHARE_REPLIES] = 256 << 20,
};

struct share {
    uint32_t ip; /* first: the key */
    unsigned users, waiter_count;
    TAILQ_HEAD(, waiter) waiters; /* the longest first */
    TAILQ_ENTRY(share) among_rank;
    size_t bytes[SHARE_KIND_COUNT];
};

void shares_init(struct shares *shares)
{
    *shares = (struct shares){0};
    for (size_t i = 0; i < SHARE_RANK_COUNT; i++)
        TAILQ_INIT(&shares->ranks[i]);
}

static int compare_ips(const void *first, const void *second)
{
    const uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static struct share *create_share(struct shares *shares, uint32_t ip)
{
    struct share *share = calloc(1, sizeof *share);
    if (!share)
        return NULL;
    share->ip = ip;
    TAILQ_INIT(&share->waiters);
    if (tsearch(share, &shares->by_ip, compare_ips))
        return share;
    free(share);
    return NULL;
}

struct share *shares_take(struct shares *shares, uint32_t ip)
{
    struct share *const *found = tfind(&ip, &shares->by_ip, compare_ips);
    struct share *share = found ? *found : create_share(shares, ip);
    if (share)
        share->users++;
    return share;
}

void shares_give_back(struct shares *shares, struct share *share)
{
    if (!share || --share->users > 0)
        return;
    tdelete(share, &shares->by_ip, compare_ips);
    free(share);
}

static int rank_of(unsigned waiter_count)
{
    return SHARE_RANK_COUNT - 1 - __builtin_clz(waiter_count);
}

/* It goes to the back of its rank, so that equals take turns. */
static void recount(struct shares *shares, struct share *share, unsigned waiter_count)
{
    if (share->waiter_count > 0)
        TAILQ_REMOVE(&shares->ranks[rank_of(share->waiter_count)], share, among_rank);
    share->waiter_count = waiter_count;
    if (waiter_count > 0)
        TAILQ_INSERT_TAIL(&shares->ranks[rank_of(waiter_count)], share, among_rank);
}

void shares_add_waiter(struct shares *shares, struct share *share, struct waiter *waiter)
{
    waiter->share = share;
    TAILQ_INSERT_TAIL(&share->waiters, waiter, link);
    recount(shares, share, share->waiter_count + 1);
}

void shares_remove_waiter(struct shares *shares, struct waiter *waiter)
{
    struct share *share = waiter->share;
    if (!share)
        return;
    waiter->share = NULL;
    TAILQ_REMOVE(&share->waiters, waiter, link);
    recount(shares, share, share->waiter_count - 1);
}

struct waiter *shares_greediest_waiter(const struct shares *shares)
{
    size_t rank = SHARE_RANK_COUNT - 1;
    while (TAILQ_EMPTY(&shares->ranks[rank]))
        rank--;
    return TAILQ_FIRST(&TAILQ_FIRST(&shares->ranks[rank])->waiters);
}

bool shares_have_room(const struct shares *shares, const struct share *share, enum share_kind kind,
                      size_t further_bytes)
{
    return shares->bytes[kind] + share->bytes[kind] + 2 * further_bytes <= MAX_BYTES[kind];
}

void shares_add_bytes(struct shares *shares, struct share *share, enum share_kind kind,
                      size_t bytes)
{
    shares->bytes[kind] += bytes;
    share->bytes[kind] += bytes;
}

void shares_remove_bytes(struct shares *shares, struct share *share, enum share_kind kind,
                         size_t bytes)
{
    shares->bytes[kind] -= bytes;
    if (share)
        share->bytes[kind] -= bytes;
}
