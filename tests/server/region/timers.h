/* The timers of a region whose loop is not running. */
#pragma once

#include <uv.h>

#include "server/scratch.h"

/* Asserts that it is set, and runs it at once. */
static inline void fire(uv_timer_t *timer)
{
    assert_true(uv_is_active((uv_handle_t *)timer));
    uv_timer_stop(timer);
    timer->timer_cb(timer);
}
