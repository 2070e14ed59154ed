/* The ids that several files name. Viewers cache assets by id for ever, so a released asset never
 * changes: a better one gets a new id. */
#pragma once

/* Skerry's own: version 8, which no upload is given. `number` is four hexadecimal digits. */
#define OWN_ID(number) "536b6572-7279-8001-8000-00000000" number

#define ID_NULL "00000000-0000-0000-0000-000000000000"
#define ID_LIBRARY_OWNER "536b6572-7279-8000-804c-696272617279"

/* Built into viewers. */
#define ID_WHITE "5748decc-f629-461c-9a36-a35a221fe21f"
#define ID_UNSET "c228d1cf-4b5d-4ba8-84f4-899a0796aa97"
#define ID_HAIR "7ca39b4c-bd19-4699-aff7-f93fd03d3e7b"
#define ID_IRIS "6522e74d-1660-4e7f-b601-6f48c1659a77"
#define ID_CLOUDS "1dc1368f-e8fe-f02d-a08d-9d9f11c1af6b"
#define ID_MOON "d07f6eed-b96a-47cd-b51d-400ad4a1c428"
#define ID_BLOOM "3c59f7fe-9dc8-47f9-8aaf-a9dd1fbc3bef"
#define ID_RAINBOW "11b4c57c-56b3-04ed-1f82-2004363882e4"
#define ID_HALO "12149143-f599-91a7-77ac-b52a3c0f59cd"
#define ID_WAVES "822ded49-9a6c-f61c-cb89-6df54f42cdf4"
#define ID_CLEAR_WATER "2bfd3884-7e27-69b9-ba3a-3e673f680004"
#define ID_DEFAULT_DAY "5646d39e-d3d7-6aff-ed71-30fc87d64a91"

#define ID_CLOTH OWN_ID("0101")
#define ID_HEAD_BAKE OWN_ID("0201")
#define ID_UPPER_BAKE OWN_ID("0202")
#define ID_LOWER_BAKE OWN_ID("0203")
#define ID_EYES_BAKE OWN_ID("0204")
#define ID_HAIR_BAKE OWN_ID("0205")
