#pragma once

#define SHOAL_VERSION "0.3.0"
