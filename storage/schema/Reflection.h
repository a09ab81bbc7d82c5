// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"

#include <array>
#include <concepts>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

namespace driftscope::saved {

/// @p T or const @p T, so that one list of fields serves reading and writing.
template<typename Object, typename T>
concept Is = std::same_as<std::remove_const_t<Object>, T>;

template<typename T, template<typename...> typename Template>
inline constexpr bool isInstanceOf = false;
template<template<typename...> typename Template, typename... Arguments>
inline constexpr bool isInstanceOf<Template<Arguments...>, Template> = true;

template<typename T>
concept Nullable = isInstanceOf<T, std::optional> || isInstanceOf<T, std::shared_ptr>;

/// A vector, table, array, set or map.
template<typename T>
concept Sequence
    = !std::convertible_to<T, std::string_view> && requires(const T &items) { items.size(), items.begin(); };

} // namespace driftscope::saved
