/* Each record is one time: when its debt will have been paid off. A failure adds an interval to it.
 * Records are placed by a keyed hash, so nobody can aim at another's record to push it out. */
#include "login/failures.h"

#include "base/random.h"
#include "base/text.h"

#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>

enum { RECORDS_PER_SET = 8, SET_COUNT = FAILURES_MAX_RECORDS / RECORDS_PER_SET };

struct record {
    uint64_t key; /* 0 if unused */
    lludp_time_ms paid_off_ms;
    bool has_logged_in;
};

struct failures {
    pthread_mutex_t lock;
    unsigned char hash_key[crypto_shorthash_KEYBYTES];
    struct record sets[SET_COUNT][RECORDS_PER_SET];
};

struct failures *failures_create(void)
{
    struct failures *failures = calloc(1, sizeof *failures);
    if (!failures)
        return NULL;
    pthread_mutex_init(&failures->lock, NULL);
    random_bytes(failures->hash_key, sizeof failures->hash_key);
    return failures;
}

void failures_destroy(struct failures *failures)
{
    if (failures)
        pthread_mutex_destroy(&failures->lock);
    free(failures);
}

/* With NULL for `name`, the key of the address alone. */
static uint64_t key_of(const struct failures *failures, uint32_t ip,
                       const struct account_name *name)
{
    struct {
        uint32_t ip;
        uint32_t has_name;
        char name[sizeof(struct account_key)];
    } subject = {.ip = ip, .has_name = name != NULL};
    if (name)
        text_copy(subject.name, sizeof subject.name, account_name_key(name).text);
    uint64_t key = 0;
    crypto_shorthash((unsigned char *)&key, (const unsigned char *)&subject, sizeof subject,
                     failures->hash_key);
    return key ? key : 1;
}

/* The key's record, or else the one that is least worth keeping. */
static struct record *place_of(struct failures *failures, uint64_t key)
{
    struct record *set = failures->sets[key % SET_COUNT];
    struct record *mildest = set;
    for (struct record *record = set; record < set + RECORDS_PER_SET; record++) {
        if (record->key == key)
            return record;
        if (!record->key || (mildest->key && record->paid_off_ms < mildest->paid_off_ms))
            mildest = record;
    }
    return mildest;
}

static struct record read_record(struct failures *failures, uint64_t key)
{
    const struct record *record = place_of(failures, key);
    return record->key == key ? *record : (struct record){.key = key};
}

static lludp_time_ms wait_ms(struct record record, lludp_time_ms burst, lludp_time_ms interval_ms,
                             lludp_time_ms now_ms)
{
    lludp_time_ms allowed_ms = now_ms + (burst - 1) * interval_ms;
    return record.paid_off_ms > allowed_ms ? record.paid_off_ms - allowed_ms : 0;
}

lludp_time_ms failures_wait_ms(struct failures *failures, uint32_t ip,
                               const struct account_name *name, lludp_time_ms now_ms)
{
    pthread_mutex_lock(&failures->lock);
    struct record pair = read_record(failures, key_of(failures, ip, name));
    struct record address = read_record(failures, key_of(failures, ip, NULL));
    pthread_mutex_unlock(&failures->lock);

    lludp_time_ms pair_ms = wait_ms(pair, FAILURES_NAME_BURST, FAILURES_NAME_INTERVAL_MS, now_ms);
    if (pair_ms > 0 || pair.has_logged_in)
        return pair_ms;
    return wait_ms(address, FAILURES_ADDRESS_BURST, FAILURES_ADDRESS_INTERVAL_MS, now_ms);
}

static void charge(struct failures *failures, uint64_t key, lludp_time_ms interval_ms,
                   lludp_time_ms now_ms)
{
    struct record record = read_record(failures, key);
    record.paid_off_ms = (record.paid_off_ms > now_ms ? record.paid_off_ms : now_ms) + interval_ms;
    *place_of(failures, key) = record;
}

void failures_add(struct failures *failures, uint32_t ip, const struct account_name *name,
                  lludp_time_ms now_ms)
{
    pthread_mutex_lock(&failures->lock);
    charge(failures, key_of(failures, ip, name), FAILURES_NAME_INTERVAL_MS, now_ms);
    charge(failures, key_of(failures, ip, NULL), FAILURES_ADDRESS_INTERVAL_MS, now_ms);
    pthread_mutex_unlock(&failures->lock);
}

void failures_forgive(struct failures *failures, uint32_t ip, const struct account_name *name)
{
    uint64_t key = key_of(failures, ip, name);
    pthread_mutex_lock(&failures->lock);
    *place_of(failures, key) = (struct record){.key = key, .has_logged_in = true};
    pthread_mutex_unlock(&failures->lock);
}
