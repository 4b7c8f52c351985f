// Collects the features that an input asks for and Halite does not support.
#pragma once

#include "core/model/system.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

namespace halite {

/// Keeps each name once, in the order in which the names are added.
class UnsupportedFeatures {
public:
    void add(Unsupported::Scope scope, std::string_view name)
    {
        if (std::ranges::find(features_, name, &Unsupported::name) == features_.end())
            features_.push_back({scope, std::string(name)});
    }

    void inForces(std::string_view name) { add(Unsupported::Scope::forces, name); }
    void inDynamics(std::string_view name) { add(Unsupported::Scope::dynamics, name); }

    void addAll(const UnsupportedFeatures& other)
    {
        for (const Unsupported& feature : other.features_) add(feature.scope, feature.name);
    }

    const std::vector<Unsupported>& features() const { return features_; }

private:
    std::vector<Unsupported> features_;
};

} // namespace halite
