/* SimulatorFeatures: what a viewer may count on. It offers its user whatever is claimed here. */
#include "viewer/capability_call.h"

#include <stdio.h>

#include "grid/postings.h"
#include "world/arranging.h"
#include "world/attachments.h"

enum { MAX_TEXTURE_SIDE = 2048 };     /* viewers scale larger pictures down before uploading */
enum { MATERIAL_REQUESTS_PER_S = 4 }; /* viewers pace themselves by it */

enum { ANIMATED_MESH_MAX_TRIANGLES = 150000 }; /* viewers hold their users to it */

static const struct {
    const char *name;
    bool enabled;
} switches[] = {
    {"MeshRezEnabled", true},
    {"MeshXferEnabled", true},
    {"MeshUploadEnabled", true},
    {"PhysicsMaterialsEnabled", true},
    {"PBRTerrainEnabled", true},
    /* Must agree with the region handshake: the later of the two wins. */
    {"BakesOnMeshEnabled", true},
};

static void describe_building(lludp_llsd *features, lludp_llsd *extras)
{
    lludp_llsd_set(extras, "MinPrimScale", lludp_llsd_real(EDIT_MIN_SIZE_M));
    lludp_llsd_set(extras, "MaxPrimScale", lludp_llsd_real(EDIT_MAX_SIZE_M));

    lludp_llsd *shapes = lludp_llsd_set(features, "PhysicsShapeTypes", lludp_llsd_map());
    lludp_llsd_set(shapes, "prim", lludp_llsd_boolean(true));
    lludp_llsd_set(shapes, "none", lludp_llsd_boolean(true));
    lludp_llsd_set(shapes, "convex", lludp_llsd_boolean(true));

    lludp_llsd *animated = lludp_llsd_set(features, "AnimatedObjects", lludp_llsd_map());
    lludp_llsd_set(animated, "AnimatedObjectMaxTris",
                   lludp_llsd_integer(ANIMATED_MESH_MAX_TRIANGLES));
    lludp_llsd_set(animated, "MaxAgentAnimatedObjectAttachments",
                   lludp_llsd_integer(ATTACHMENTS_MAX));
}

void capability_simulator_features(const struct capabilities_config *config,
                                   const struct capability_call *call)
{
    lludp_llsd *features = lludp_llsd_map();
    for (size_t i = 0; i < sizeof switches / sizeof switches[0]; i++)
        lludp_llsd_set(features, switches[i].name, lludp_llsd_boolean(switches[i].enabled));

    lludp_llsd_set(features, "MaxTextureResolution", lludp_llsd_integer(MAX_TEXTURE_SIDE));
    lludp_llsd_set(features, "MaxAgentAttachments", lludp_llsd_integer(ATTACHMENTS_MAX));
    lludp_llsd_set(features, "MaxMaterialsPerTransaction",
                   lludp_llsd_integer(MATERIALS_PER_REQUEST));
    lludp_llsd_set(features, "RenderMaterialsCapability", lludp_llsd_real(MATERIAL_REQUESTS_PER_S));

    lludp_llsd_set(features, "MaxProfilePicks", lludp_llsd_integer(POSTINGS_PER_PERSON));

    lludp_llsd *extras = lludp_llsd_set(features, "OpenSimExtras", lludp_llsd_map());
    lludp_llsd_set(extras, "whisper-range", lludp_llsd_integer((int32_t)config->whisper_range_m));
    lludp_llsd_set(extras, "say-range", lludp_llsd_integer((int32_t)config->say_range_m));
    lludp_llsd_set(extras, "shout-range", lludp_llsd_integer((int32_t)config->shout_range_m));

    describe_building(features, extras);

    /* Without a map server of its own, a viewer shows Second Life's tiles. */
    char map_url[SESSION_URL_SIZE + 1];
    snprintf(map_url, sizeof map_url, "%s/", call->session.base_url);
    lludp_llsd_set(extras, "map-server-url", lludp_llsd_string(map_url));
    http_reply_llsd(call->request, features);
}
