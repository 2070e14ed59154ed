#include "world/sightlines.h"

#include "world/geometry.h"

#define MOVE_M 4.0F
#define TURN_COSINE 0.8F

float sight_distance_to_square_m(lludp_vec3 point, lludp_vec3 corner, float size_m)
{
    const float across = fmaxf(corner.x - point.x, point.x - corner.x - size_m);
    const float along = fmaxf(corner.y - point.y, point.y - corner.y - size_m);
    return hypotf(fmaxf(across, 0), fmaxf(along, 0));
}

float sight_shortfall_m(const lludp_viewpoint *viewpoint, lludp_vec3 corner, float size_m)
{
    return fminf(sight_distance_to_square_m(viewpoint->avatar, corner, size_m),
                 sight_distance_to_square_m(viewpoint->camera, corner, size_m)) -
           fmaxf(viewpoint->draw_distance_m, SIGHT_MIN_M);
}

bool sight_has_changed(const lludp_viewpoint *before, const lludp_viewpoint *after)
{
    return glms_vec3_distance(to_glm(before->avatar), to_glm(after->avatar)) > MOVE_M ||
           glms_vec3_distance(to_glm(before->camera), to_glm(after->camera)) > MOVE_M ||
           glms_vec3_dot(to_glm(before->direction), to_glm(after->direction)) < TURN_COSINE ||
           fabsf(before->draw_distance_m - after->draw_distance_m) >= 1;
}

uint32_t sight_wish(uint64_t used_bytes_per_s, uint32_t allowed_bytes_per_s)
{
    if (4 * used_bytes_per_s > 3 * (uint64_t)allowed_bytes_per_s)
        return SIGHT_WISH_ALL;
    uint32_t wish = SIGHT_WISH_LEAST;
    while (wish < SIGHT_WISH_ALL && wish < 2 * used_bytes_per_s)
        wish *= 2;
    return wish;
}

uint32_t sight_greatest_share(uint32_t total_bytes_per_s, const uint32_t *wishes, size_t count)
{
    for (uint32_t share = 0;;) {
        uint32_t left = total_bytes_per_s / 2, wanting = 0;
        for (size_t i = 0; i < count; i++) {
            if (wishes[i] > share)
                wanting++;
            else
                left -= wishes[i];
        }
        if (wanting == 0 || left / wanting <= share)
            return wanting ? share : total_bytes_per_s / 2;
        share = left / wanting;
    }
}
