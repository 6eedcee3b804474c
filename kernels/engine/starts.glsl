// The result of scan.comp.
layout(std430, binding = SHOAL_STARTS) restrict readonly buffer ShoalStarts { uint shoal_starts[]; };
layout(std430, binding = SHOAL_TILES) restrict readonly buffer ShoalTiles { uvec2 shoal_tiles[]; };

// The sum of the counts before this one. For a bucket, that is its first slot in the sorted state.
uint shoal_start(uint bucket) { return shoal_tiles[bucket / SHOAL_TILE].x + shoal_starts[bucket]; }
