#pragma once

#define SHOAL_VERSION "0.1.0"
