package shadow

// Windows decides by access lists, which only an attempt can consult.

func canWrite(string) bool { return true }

func actsAsOwner(string) bool { return true }
