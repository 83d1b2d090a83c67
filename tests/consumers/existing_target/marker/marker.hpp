// Only the project's own OpenCL::Headers has this directory on its include path.
#pragma once
