// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/Pickle.h"

#include <algorithm>

namespace driftscope {
namespace {

/// Named as in Python's pickletools.
enum class Opcode : std::uint8_t {
    Mark = '(',
    EmptyTuple = ')',
    Stop = '.',
    Pop = '0',
    PopMark = '1',
    Duplicate = '2',
    BinBytes = 'B',
    ShortBinBytes = 'C',
    BinString = 'T',
    ShortBinString = 'U',
    BinFloat = 'G',
    BinInt = 'J',
    BinInt1 = 'K',
    BinInt2 = 'M',
    None = 'N',
    BinPersId = 'Q',
    Reduce = 'R',
    BinUnicode = 'X',
    EmptyList = ']',
    Append = 'a',
    Build = 'b',
    Global = 'c',
    Appends = 'e',
    BinGet = 'h',
    LongBinGet = 'j',
    BinPut = 'q',
    LongBinPut = 'r',
    SetItem = 's',
    Tuple = 't',
    SetItems = 'u',
    EmptyDict = '}',
    Proto = 0x80,
    NewObj = 0x81,
    Tuple1 = 0x85,
    Tuple2 = 0x86,
    Tuple3 = 0x87,
    NewTrue = 0x88,
    NewFalse = 0x89,
    Long1 = 0x8a,
    Long4 = 0x8b,
    ShortBinUnicode = 0x8c,
    BinUnicode8 = 0x8d,
    BinBytes8 = 0x8e,
    EmptySet = 0x8f,
    AddItems = 0x90,
    FrozenSet = 0x91,
    NewObjEx = 0x92,
    StackGlobal = 0x93,
    Memoize = 0x94,
    Frame = 0x95,
    ByteArray8 = 0x96,
};

} // namespace

Pickle::Pickle(std::string_view bytes, const FileBytes &file)
    : m_file(file)
    , m_rest(bytes)
{
    constexpr std::size_t usualObjectCount = 32;
    m_objects.reserve(usualObjectCount);
    m_stack.reserve(usualObjectCount);
    m_memo.reserve(usualObjectCount);
    while (step()) { }
    if (m_stack.empty())
        throwCorruptDataError();
}

const Pickle::Object &Pickle::item(const Object &parent, std::size_t index) const
{
    if (index >= parent.items.size())
        throwCorruptDataError();
    return m_objects[parent.items[index]];
}

const Pickle::Object &Pickle::item(const Object &parent, std::size_t index, Kind kind) const
{
    const Object &object = item(parent, index);
    if (object.kind != kind)
        throwCorruptDataError();
    return object;
}

std::vector<std::int64_t> Pickle::getIntegers(const Object &sequence) const
{
    std::vector<std::int64_t> integers(sequence.items.size());
    for (std::size_t index = 0; index < integers.size(); ++index)
        integers[index] = item(sequence, index, Kind::Integer).integer;
    return integers;
}

std::vector<std::pair<const Pickle::Object *, const Pickle::Object *>> Pickle::getEntries(const Object &object) const
{
    std::vector<std::pair<const Object *, const Object *>> entries;
    if (object.kind != Kind::Dictionary && object.kind != Kind::Call)
        return entries;
    for (std::size_t index = object.kind == Kind::Call ? 2 : 0; index + 1 < object.items.size(); index += 2)
        entries.emplace_back(&item(object, index), &item(object, index + 1));
    return entries;
}

const Pickle::Object &Pickle::getState(const Object &instance) const
{
    if (!instance.state)
        throwCorruptDataError();
    return m_objects[*instance.state];
}

const Pickle::Object *Pickle::findMember(const Object &object, std::string_view name) const
{
    // Far more than Megatron has arguments. Instances can share one state, so the search must be bounded.
    constexpr std::size_t maxSearchedItemCount = 8192;
    for (const Object *owner : {&object, object.state ? &m_objects[*object.state] : nullptr}) {
        if (!owner || (owner->kind != Kind::Dictionary && owner->kind != Kind::Call))
            continue;
        const std::size_t itemCount = std::min(owner->items.size(), maxSearchedItemCount);
        for (std::size_t index = owner->kind == Kind::Call ? 2 : 0; index + 1 < itemCount; index += 2) {
            if (const Object &key = item(*owner, index); key.kind == Kind::String && key.text == name)
                return &item(*owner, index + 1);
        }
    }
    return nullptr;
}

bool Pickle::step()
{
    using enum Opcode;
    // clang-format off
    const auto opcode = static_cast<std::uint8_t>(takeNumber(1));
    switch (static_cast<Opcode>(opcode)) {
    case Stop: return false;
    case Proto: take(1); break;
    case Frame: take(8); break;
    case Mark: m_marks.push_back(m_stack.size()); break;

    case None: push({}); break;
    case BinFloat: take(8); push({}); break;
    case NewFalse: push({Kind::Integer, 0}); break;
    case NewTrue: push({Kind::Integer, 1}); break;
    case BinInt1: push({Kind::Integer, static_cast<std::int64_t>(takeNumber(1))}); break;
    case BinInt2: push({Kind::Integer, static_cast<std::int64_t>(takeNumber(2))}); break;
    case BinInt: pushSigned(4); break;
    case Long1: pushSigned(takeNumber(1)); break;
    case ShortBinUnicode: push({.kind = Kind::String, .text = take(takeNumber(1))}); break;
    case BinUnicode: push({.kind = Kind::String, .text = take(takeNumber(4))}); break;

    case EmptyTuple:
    case EmptyList: push({Kind::Sequence}); break;
    case Tuple1: push({.kind = Kind::Sequence, .items = pop(1)}); break;
    case Tuple2: push({.kind = Kind::Sequence, .items = pop(2)}); break;
    case Tuple3: push({.kind = Kind::Sequence, .items = pop(3)}); break;
    case Tuple: push({.kind = Kind::Sequence, .items = popToMark()}); break;
    case EmptyDict: push({Kind::Dictionary}); break;
    case Append: extendTop(pop(1)); break;
    case SetItem: extendTop(pop(2)); break;
    case Appends:
    case SetItems: extendTop(popToMark()); break;

    case BinPut: remember(takeNumber(1)); break;
    case LongBinPut: remember(takeNumber(4)); break;
    case Memoize: remember(m_memo.size()); break;
    case BinGet: recall(takeNumber(1)); break;
    case LongBinGet: recall(takeNumber(4)); break;

    case BinPersId: push({.kind = Kind::PersistentId, .items = pop(1)}); break;
    case Reduce:
    case NewObj: push({.kind = Kind::Call, .items = pop(2)}); break;
    // clang-format on
    case Build: {
        const std::size_t state = pop(1).front();
        m_objects[top()].state = static_cast<std::uint32_t>(state);
        break;
    }
    case Global: {
        const std::string_view module = takeLine();
        push({.kind = Kind::Global, .text = takeLine(), .module = module});
        break;
    }
    case StackGlobal: {
        const std::vector<std::size_t> names = pop(2);
        push({.kind = Kind::Global, .text = m_objects[names[1]].text, .module = m_objects[names[0]].text});
        break;
    }
    default:
        if (!interpretRareOpcode(opcode))
            throwCorruptDataError();
    }
    return true;
}

// The opcodes of the objects that a checkpoint holds beside its tensors, and the strings of Python 2.
bool Pickle::interpretRareOpcode(std::uint8_t opcode)
{
    using enum Opcode;
    // clang-format off
    switch (static_cast<Opcode>(opcode)) {
    case Pop: pop(1); break;
    case PopMark:
    case AddItems: popToMark(); break;
    case Duplicate: m_stack.push_back(top()); break;
    case ShortBinString: push({.kind = Kind::String, .text = take(takeNumber(1))}); break;
    case BinString: push({.kind = Kind::String, .text = take(takeNumber(4))}); break;
    case BinUnicode8: push({.kind = Kind::String, .text = take(takeNumber(8))}); break;
    case Long4: pushSigned(takeNumber(4)); break;
    case ShortBinBytes: take(takeNumber(1)); push({}); break;
    case BinBytes: take(takeNumber(4)); push({}); break;
    case BinBytes8:
    case ByteArray8: take(takeNumber(8)); push({}); break;
    case EmptySet: push({}); break;
    case FrozenSet: popToMark(); push({}); break;
    case NewObjEx: pop(1); push({.kind = Kind::Call, .items = pop(2)}); break;
    default: return false;
    }
    // clang-format on
    return true;
}

std::string_view Pickle::take(std::uint64_t length)
{
    if (length > m_rest.size())
        throwCorruptDataError();
    const std::string_view taken = m_rest.substr(0, length);
    m_rest.remove_prefix(length);
    return taken;
}

std::string_view Pickle::takeLine()
{
    const std::string_view line = take(m_rest.find('\n'));
    take(1);
    return line;
}

void Pickle::pushSigned(std::size_t length)
{
    if (length > 8) {
        take(length);
        push({});
        return;
    }
    const std::size_t unusedBits = (64 - 8 * length) % 64;
    push({Kind::Integer, static_cast<std::int64_t>(takeNumber(length) << unusedBits) >> unusedBits});
}

void Pickle::push(Object object)
{
    if (m_objects.size() == maxPickleObjectCount)
        m_file.fail(TranslatableMessage::tr("The pickle has more than %1 objects.").arg(maxPickleObjectCount));
    m_stack.push_back(m_objects.size());
    m_objects.push_back(std::move(object));
}

std::vector<std::size_t> Pickle::pop(std::size_t count)
{
    if (count > m_stack.size())
        throwCorruptDataError();
    std::vector<std::size_t> popped(m_stack.end() - static_cast<std::ptrdiff_t>(count), m_stack.end());
    m_stack.resize(m_stack.size() - count);
    return popped;
}

std::vector<std::size_t> Pickle::popToMark()
{
    if (m_marks.empty() || m_marks.back() > m_stack.size())
        throwCorruptDataError();
    const std::size_t count = m_stack.size() - m_marks.back();
    m_marks.pop_back();
    return pop(count);
}

std::size_t Pickle::top() const
{
    if (m_stack.empty())
        throwCorruptDataError();
    return m_stack.back();
}

void Pickle::extendTop(const std::vector<std::size_t> &items)
{
    std::vector<std::size_t> &existing = m_objects[top()].items;
    existing.insert(existing.end(), items.begin(), items.end());
}

// Python numbers its memo consecutively, so a key cannot ask for a large table.
void Pickle::remember(std::uint64_t key)
{
    if (key > m_objects.size())
        throwCorruptDataError();
    m_memo.resize(std::max(m_memo.size(), key + 1));
    m_memo[key] = top();
}

void Pickle::recall(std::uint64_t key)
{
    if (key >= m_memo.size())
        throwCorruptDataError();
    m_stack.push_back(m_memo[key]);
}

void Pickle::throwCorruptDataError() const
{
    m_file.fail(TranslatableMessage::tr("The tensor's header is corrupt."));
}

} // namespace driftscope
