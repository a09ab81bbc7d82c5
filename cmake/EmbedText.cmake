# Writes the C++ source OUTPUT, which defines `std::string_view driftscope::FUNCTION()` to return the file INPUT.
file(READ ${INPUT} text)
file(WRITE ${OUTPUT} "#include <string_view>
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
namespace driftscope {
std::string_view ${FUNCTION}()
{
    return R\"text(${text})text\";
}
}
")
