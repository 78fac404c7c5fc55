using TransferSteps = std::vector<TransferStep>;
