// The parts of the input record for methods that Halite lacks. Each function names those in use, and steps over them.
#pragma once

#include "io/input/lacking.hpp"
#include "io/input/tpr/cursor.hpp"

namespace halite::tpr {

void skipMultipleTimeSteps(Cursor& in, Lacking& lacking);
void skipImplicitSolvent(Cursor& in, Lacking& lacking);
/// With simulated tempering and expanded ensembles.
void skipFreeEnergy(Cursor& in, Lacking& lacking);
/// Deformation of the box, and cosine acceleration.
void skipDrivenFlow(Cursor& in, Lacking& lacking);
void skipAdaptiveResolution(Cursor& in);
void skipPulling(Cursor& in, Lacking& lacking);
void skipAwh(Cursor& in, Lacking& lacking);
void skipRotation(Cursor& in, Lacking& lacking);
void skipInteractiveMd(Cursor& in, Lacking& lacking);
void skipWalls(Cursor& in, Lacking& lacking);
void skipIonSwapping(Cursor& in, Lacking& lacking);
void skipQmmm(Cursor& in, Lacking& lacking);

} // namespace halite::tpr
