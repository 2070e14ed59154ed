#include "db/outage.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"

enum {
    SILENCE_MS = 2000,
    EXPLANATION_DELAY_MS = 30 * 1000, /* longer than a restart takes */
    MS_PER_S = 1000,
};

static void begin(struct db_outage *outage, const char *name)
{
    if (outage->is_on)
        return;
    outage->is_on = true;
    outage->count++;
    outage->start_ms = clock_now_ms();
    log_warning("lost the connection to %s%s", name,
                outage->has_sentry ? "; until it is back, people can walk and chat, unsaved "
                                     "changes wait, and logins are refused"
                                   : "");
}

/* An idle connection learns late of an outage that others have already seen through. */
void outage_note_loss(struct db_outage *outage, unsigned count, const char *name)
{
    pthread_mutex_lock(&outage->lock);
    if (count == outage->count)
        begin(outage, name);
    pthread_mutex_unlock(&outage->lock);
}

void outage_set_sentry(struct db_outage *outage, bool has_sentry)
{
    pthread_mutex_lock(&outage->lock);
    outage->has_sentry = has_sentry;
    pthread_mutex_unlock(&outage->lock);
}

bool outage_is_silent(struct db_outage *outage)
{
    pthread_mutex_lock(&outage->lock);
    const bool is_silent = outage->is_silent && outage->has_sentry;
    pthread_mutex_unlock(&outage->lock);
    return is_silent;
}

void outage_note_failure(struct db_outage *outage, lludp_time_ms duration_ms, const char *name,
                         const struct error *cause)
{
    pthread_mutex_lock(&outage->lock);
    begin(outage, name);
    outage->is_silent = duration_ms >= SILENCE_MS;
    if (!outage->is_explained && outage->has_sentry &&
        clock_now_ms() - outage->start_ms >= EXPLANATION_DELAY_MS) {
        outage->is_explained = true;
        log_error("%s", cause->text);
    }
    pthread_mutex_unlock(&outage->lock);
}

unsigned outage_note_connection(struct db_outage *outage, const char *name)
{
    pthread_mutex_lock(&outage->lock);
    if (outage->is_on)
        log_info("connected to %s again, after %" PRIu64 " s", name,
                 (clock_now_ms() - outage->start_ms + MS_PER_S / 2) / MS_PER_S);
    outage->is_on = outage->is_silent = outage->is_explained = false;
    const unsigned count = outage->count;
    pthread_mutex_unlock(&outage->lock);
    return count;
}
