// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Vocabulary.h"

#include <memory>
#include <string>

namespace driftscope {

class FileBytes;

/// Reads the vocabulary of a tokenizer.json, as Hugging Face's tokenizers library writes it: a BPE, WordPiece, Unigram
/// or WordLevel model, its decoder's markers, and the added tokens. Throws Error.
std::shared_ptr<const Vocabulary> readTokenizerFile(const std::string &path);
std::shared_ptr<const Vocabulary> readTokenizerFile(const FileBytes &file);

} // namespace driftscope
