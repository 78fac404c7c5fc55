using Bytes = std::vector<unsigned char>;
