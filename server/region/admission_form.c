/* The question of admission and its answer, as LLSD. */
#include "region/admission.h"

#include "base/text.h"

static void set_number(lludp_llsd *map, const char *key, uint32_t number)
{
    lludp_llsd_set(map, key, lludp_llsd_integer((int32_t)number));
}

static uint32_t get_number(const lludp_llsd *map, const char *key)
{
    return (uint32_t)lludp_llsd_as_integer(lludp_llsd_get(map, key));
}

static lludp_uuid get_id(const lludp_llsd *map, const char *key)
{
    return lludp_llsd_as_uuid(lludp_llsd_get(map, key));
}

static void get_text(const lludp_llsd *map, const char *key, char *text, size_t size)
{
    text_copy(text, size, lludp_llsd_as_string(lludp_llsd_get(map, key)));
}

static void set_vector(lludp_llsd *map, const char *key, lludp_vec3 vector)
{
    lludp_llsd *array = lludp_llsd_set(map, key, lludp_llsd_array());
    lludp_llsd_append(array, lludp_llsd_real(vector.x));
    lludp_llsd_append(array, lludp_llsd_real(vector.y));
    lludp_llsd_append(array, lludp_llsd_real(vector.z));
}

static lludp_vec3 get_vector(const lludp_llsd *map, const char *key)
{
    const lludp_llsd *array = lludp_llsd_get(map, key);
    return (lludp_vec3){(float)lludp_llsd_as_real(lludp_llsd_at(array, 0)),
                        (float)lludp_llsd_as_real(lludp_llsd_at(array, 1)),
                        (float)lludp_llsd_as_real(lludp_llsd_at(array, 2))};
}

static void set_address(lludp_llsd *map, const char *key, lludp_address address)
{
    lludp_llsd *fields = lludp_llsd_set(map, key, lludp_llsd_map());
    set_number(fields, "ip", address.ip);
    set_number(fields, "port", address.port);
}

static lludp_address get_address(const lludp_llsd *map, const char *key)
{
    const lludp_llsd *fields = lludp_llsd_get(map, key);
    return (lludp_address){get_number(fields, "ip"), (uint16_t)get_number(fields, "port")};
}

static void set_session(lludp_llsd *map, const struct session *session)
{
    lludp_llsd_set(map, "agent_id", lludp_llsd_uuid(session->agent_id));
    lludp_llsd_set(map, "session_id", lludp_llsd_uuid(session->session_id));
    lludp_llsd_set(map, "secure_session_id", lludp_llsd_uuid(session->secure_session_id));
    set_number(map, "circuit_code", session->circuit_code);
    set_address(map, "login_peer", session->login_peer);
    set_address(map, "sim_address", session->sim_address);
    lludp_llsd_set(map, "base_url", lludp_llsd_string(session->base_url));
    lludp_llsd_set(map, "is_public", lludp_llsd_boolean(session->is_public));
}

static struct session get_session(const lludp_llsd *map)
{
    struct session session = {
        .agent_id = get_id(map, "agent_id"),
        .session_id = get_id(map, "session_id"),
        .secure_session_id = get_id(map, "secure_session_id"),
        .circuit_code = get_number(map, "circuit_code"),
        .login_peer = get_address(map, "login_peer"),
        .sim_address = get_address(map, "sim_address"),
        .is_public = lludp_llsd_as_boolean(lludp_llsd_get(map, "is_public")),
    };
    get_text(map, "base_url", session.base_url, sizeof session.base_url);
    return session;
}

struct post_question admission_question(const struct admission_request *request)
{
    lludp_llsd *body = lludp_llsd_map();
    set_number(body, "purpose", request->purpose);
    set_session(body, &request->session);
    set_number(body, "start", request->start);
    set_vector(body, "position", request->position);
    set_vector(body, "look_at", request->look_at);
    lludp_llsd_set(body, "details", lludp_llsd_binary(request->details));
    return (struct post_question){
        .kind = NOTICE_ADMISSION, .body = body, .timeout_ms = ADMISSION_TIMEOUT_MS};
}

bool admission_read_request(const lludp_llsd *body, struct admission_request *request)
{
    if (get_number(body, "purpose") >= ADMISSION_PURPOSE_COUNT ||
        get_number(body, "start") > REGION_START_NAMED)
        return false;
    *request = (struct admission_request){
        .purpose = (enum admission_purpose)get_number(body, "purpose"),
        .session = get_session(body),
        .start = (enum region_start)get_number(body, "start"),
        .position = get_vector(body, "position"),
        .look_at = get_vector(body, "look_at"),
        .details = lludp_llsd_as_binary(lludp_llsd_get(body, "details")),
    };
    return true;
}

lludp_llsd *admission_answer(const struct admission *admission)
{
    lludp_llsd *answer = lludp_llsd_map();
    if (!admission->is_granted) {
        lludp_llsd_set(answer, "refusal", lludp_llsd_string(admission->refusal));
        return answer;
    }
    lludp_llsd_set(answer, "was_there", lludp_llsd_boolean(admission->was_there));
    lludp_llsd_set(answer, "region_id", lludp_llsd_uuid(admission->region_id));
    set_number(answer, "x_m", admission->x_m);
    set_number(answer, "y_m", admission->y_m);
    set_number(answer, "size_m", admission->size_m);
    set_number(answer, "maturity", admission->maturity);
    set_address(answer, "sim_address", admission->sim_address);
    lludp_llsd_set(answer, "seed", lludp_llsd_string(admission->seed.text));
    set_vector(answer, "position", admission->position);
    set_vector(answer, "look_at", admission->look_at);
    return answer;
}

struct admission admission_read(enum post_outcome outcome, const lludp_llsd *answer)
{
    struct admission admission = {
        .outcome = outcome,
        .was_there = lludp_llsd_as_boolean(lludp_llsd_get(answer, "was_there")),
        .region_id = get_id(answer, "region_id"),
        .x_m = get_number(answer, "x_m"),
        .y_m = get_number(answer, "y_m"),
        .size_m = get_number(answer, "size_m"),
        .maturity = (uint8_t)get_number(answer, "maturity"),
        .sim_address = get_address(answer, "sim_address"),
        .position = get_vector(answer, "position"),
        .look_at = get_vector(answer, "look_at"),
    };
    get_text(answer, "seed", admission.seed.text, sizeof admission.seed.text);
    get_text(answer, "refusal", admission.refusal, sizeof admission.refusal);
    admission.is_granted = admission.seed.text[0] != '\0';
    if (!admission.is_granted && !admission.refusal[0])
        text_copy(admission.refusal, sizeof admission.refusal,
                  outcome == POST_UNDELIVERED
                      ? "The region is not running, or is busy. Try again in a moment."
                      : "The region did not answer. Try again in a moment.");
    return admission;
}
