// The result of scan.comp. Programs outside the engine bind buffers of their own.
#if SHOAL_BY_ADDRESS && !SHOAL_OUTSIDE
#define SHOAL_SCANNED SHOAL_AT
#else
layout(std430, binding = SHOAL_STARTS) restrict readonly buffer ShoalStarts { uint shoal_starts[]; };
layout(std430, binding = SHOAL_TILES) restrict readonly buffer ShoalTiles { uvec2 shoal_tiles[]; };
#define SHOAL_SCANNED(type, array, index) array[index]
#endif

// The sum of the counts before this one. For a bucket, that is its first slot in the sorted state.
uint shoal_start(uint bucket) {
    return SHOAL_SCANNED(uvec2, shoal_tiles, bucket / SHOAL_TILE).x + SHOAL_SCANNED(uint, shoal_starts, bucket);
}
