package api

func (s *Server) routeWebhooks(routeFunc) {}
