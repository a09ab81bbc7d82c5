// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/statedict/StateDictFile.h"

#include <set>
#include <tuple>

namespace driftscope {
namespace {

constexpr int maxStateDictDepth = 64;

class StateDictWalker
{
public:
    explicit StateDictWalker(const TorchFile &file)
        : m_file(file)
        , m_pickle(file.pickle())
        , m_archive(file.file().path())
    {
    }

    TensorArchive listTensors() &&
    {
        visit(m_pickle.root(), {}, 0);
        return std::move(m_archive);
    }

private:
    void visit(const Pickle::Object &object, const std::string &name, int depth)
    {
        if (m_file.isTensor(object))
            return addTensor(object, name);
        if (isDataArray(object))
            return m_archive.addUnreadable(
                name,
                TranslatableMessage::tr(
                    "A pickled NumPy array is not read. Save it as a tensor, or with numpy.savez."));
        // A pickle is a graph: visiting each container once bounds the work, and ends loops.
        if (object.items.empty() || !m_visited.insert(&object).second)
            return;
        if (depth > maxStateDictDepth)
            m_file.file().fail(TranslatableMessage::tr("The pickled objects are nested more than %1 levels deep.")
                                   .arg(maxStateDictDepth));
        const auto visitChild = [&](const Pickle::Object &child, std::string_view key) {
            if (child.items.empty())
                return;
            if (name.size() + key.size() > maxTensorNameLength)
                m_file.file().fail(
                    TranslatableMessage::tr("A tensor name is longer than %1 bytes.").arg(maxTensorNameLength));
            visit(child, name + (name.empty() || key.empty() ? "" : ".") + std::string(key), depth + 1);
        };
        if (object.kind == Pickle::Kind::Sequence) {
            for (std::size_t index = 0; index < object.items.size(); ++index)
                visitChild(m_pickle.item(object, index), std::to_string(index));
        }
        std::size_t entryIndex = 0;
        for (const auto &[key, value] : m_pickle.getEntries(object)) {
            if (key->kind == Pickle::Kind::String)
                visitChild(*value, key->text);
            else
                visitChild(*value,
                           key->kind == Pickle::Kind::Integer ? std::to_string(key->integer)
                                                              : '#' + std::to_string(entryIndex));
            ++entryIndex;
        }
        if (object.kind == Pickle::Kind::Call) {
            for (const std::string_view attribute : {"_parameters", "_buffers", "_modules"}) {
                if (const Pickle::Object *members = m_pickle.findMember(object, attribute))
                    visitChild(*members, {});
            }
        }
    }

    /// Whether @p object is a NumPy array, other than the uint32 state of a random number generator.
    bool isDataArray(const Pickle::Object &object) const
    {
        if (object.kind != Pickle::Kind::Call)
            return false;
        const Pickle::Object &callee = m_pickle.item(object, 0);
        if (!callee.module.starts_with("numpy") || (callee.text != "_reconstruct" && callee.text != "_frombuffer"))
            return false;
        // The dtype is the third item of the state, or with protocol 5 the second argument.
        const Pickle::Object &dtype
            = object.state ? m_pickle.item(m_pickle.getState(object), 2) : m_pickle.item(m_pickle.item(object, 1), 1);
        return m_pickle.item(m_pickle.item(dtype, 1), 0).text != "u4";
    }

    void addTensor(const Pickle::Object &object, const std::string &name)
    {
        TensorLayout layout;
        try {
            layout = m_file.getLayout(object);
        } catch (const Error &error) {
            return m_archive.addUnreadable(name, error.diagnostic().message);
        }
        const auto [first, isNew]
            = m_nameByView.try_emplace({layout.storageStart, layout.offset, layout.dtype, layout.isConjugated,
                                        layout.isNegated, layout.dimensions, layout.strides},
                                       toValidUtf8(name));
        m_archive.addStored(name, m_file.file(), layout, isNew ? std::nullopt : std::optional(first->second));
    }

    using View = std::tuple<std::uint64_t, std::int64_t, DType, bool, bool, std::vector<std::int64_t>,
                            std::vector<std::int64_t>>;

    const TorchFile &m_file;
    const Pickle &m_pickle;
    TensorArchive m_archive;
    std::set<const Pickle::Object *> m_visited;
    std::map<View, std::string> m_nameByView;
};

} // namespace

TensorArchive readStateDictArchive(const TorchFile &file)
{
    return StateDictWalker(file).listTensors();
}

} // namespace driftscope
